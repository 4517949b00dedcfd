/* SPDX-License-Identifier: MIT */
/*
 * Hurried runs, for storms: a tenth of the work for three to five times the bytes. A tracepoint's
 * sample is a row of words, and those that differ from its event's last are written as differences.
 * No range coder is involved, the model is left alone, and each run stands by itself.
 */
#pragma once

#include "core/codec/range.h"

#define HURRIED_SLOTS	   8
#define HURRIED_HEAD_WORDS 8
#define HURRIED_RAW_MAX	   256

struct hurried {
	u64 last[HURRIED_SLOTS][HURRIED_HEAD_WORDS + HURRIED_RAW_MAX / sizeof(u64)];
};

bool hurried_takes(const struct range_coder *rc, const struct record *record);
/* These use the payload of @rc, which must be between runs of its own. */
void hurried_put(struct hurried *state, struct range_coder *rc, const struct record *record);
void hurried_flush(struct range_coder *rc);

/* Takes a record off the front of rc->run. It points into @state, and to @layout. */
void hurried_get(struct hurried *state, struct range_coder *rc, struct record *record,
		 struct layout *layout);
