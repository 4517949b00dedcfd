/* SPDX-License-Identifier: MIT */
/*
 * What a logbook keeps of spans and counters. They wait here by name until it can pay for them. Of
 * a span it then keeps the longest, and one of the others, picked at random, that stands for all of
 * those. Of a counter it keeps the least, the most and the last value. So counts and extremes are
 * exact, and percentiles are unbiased.
 */
#pragma once

#include "core/span/open_spans.h"

/* With more names waiting than this, the rarest is pushed out. */
#define DIGEST_NAMES 48
#define DIGEST_PICKS 3

/* The data of a NOTE_KEPT_SPAN. The name fills the rest, without a NUL. */
struct kept_span {
	u32 pid, tid;
	u8 depth;
	u8 is_counter;
	char name[SPAN_NAME_MAX + 1];
};

struct digest_pick {
	s64 size; /* nanoseconds, or thousandths */
	u64 time; /* of its end */
	u32 pid, tid;
	u32 serial; /* among those of its entry, from 1; 0 for none */
	u8 depth;
};

struct digest_entry {
	u32 count; /* 0 if the entry is free */
	bool is_counter;
	u64 since;
	struct digest_pick picks[DIGEST_PICKS];
	char name[SPAN_NAME_MAX + 1];
};

/* It starts out zeroed. */
struct span_digest {
	struct open_spans open;
	struct digest_entry entries[DIGEST_NAMES];
	u64 pushed_out; /* the caller reports and clears it */
	u32 random;
};

/* Takes any side-band record. Returns whether it is one that the logbook should leave to it. */
bool span_digest_observe(struct span_digest *digest, const struct record *record);

typedef void kept_span_fn(void *context, struct record *note, const struct kept_span *kept);

/* Gives @put the notes of the name that has waited longest, with the time @now. False if none has.
 */
bool span_digest_take(struct span_digest *digest, u64 now, kept_span_fn *put, void *context);
