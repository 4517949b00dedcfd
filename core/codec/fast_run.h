/* SPDX-License-Identifier: MIT */
/*
 * Fast runs, for storms: a tenth of the work for three to five times the bytes. A tracepoint's
 * sample is a row of words, and those that differ from its event's last are written as differences.
 * No range coder is involved, the model is left alone, and each run stands by itself.
 */
#pragma once

#include "core/codec/range.h"

#define FAST_SLOTS	8
#define FAST_HEAD_WORDS 8
#define FAST_RAW_MAX	256

struct fast_run {
	u64 last[FAST_SLOTS][FAST_HEAD_WORDS + FAST_RAW_MAX / sizeof(u64)];
};

bool fast_takes(const struct range_coder *rc, const struct record *record);
/* These use the payload of @rc, which must be between runs of its own. */
void fast_put(struct fast_run *state, struct range_coder *rc, const struct record *record);
bool fast_repeat(struct fast_run *state, struct range_coder *rc, const struct record *record);
void fast_flush(struct range_coder *rc);

/* Takes a record off the front of rc->run. It points into @state or @room, and to @layout. */
void fast_get(struct fast_run *state, struct range_coder *rc, struct record *record,
	      struct layout *layout, void *room);
