/* SPDX-License-Identifier: MIT */
/* For this folder alone: the gate and the filters, as they apply to one replay. */
#pragma once

#include "core/loop/gate.h"
#include "host/session/session_replay.h"

struct filter {
	struct gate gate;
	bool *events; /* by index: --event admits it */
	u64 passed;
};

/* Checks the options against the recording. Call filter_clear() even after an error. */
int filter_init(struct filter *filter, const struct session *session);
void filter_clear(struct filter *filter);
/* Takes each occurrence in turn. */
bool filter_wants(struct filter *filter, struct occurrence *occurrence);
/* Whether --max-events have passed. */
bool filter_is_exhausted(const struct filter *filter);
