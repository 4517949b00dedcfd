/* SPDX-License-Identifier: MIT */
/* For this folder alone: finding in a file what the options of selection.h ask for. */
#pragma once

#include "host/session/selection.h"

struct selection {
	struct recording_choice recordings;
	bool has_dates;
	u64 since, until; /* which is left out */
	u32 incident;
};

static inline bool selection_spans_recordings(const struct selection *selection)
{
	return selection->recordings.kind == CHOOSE_ALL ||
	       (!selection->recordings.kind && selection->has_dates && !selection->incident);
}

int selection_walk(char *const *paths, const struct selection *selection, session_fn *take,
		   void *context);
