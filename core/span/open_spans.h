/* SPDX-License-Identifier: MIT */
/*
 * The spans that are under way, for the device's triggers and logbook. When the table is full, the
 * oldest makes room; a thread that nests deeper than its share makes room from its own.
 */
#pragma once

#include "core/span/span_line.h"

#define OPEN_SPANS_MAX	      128
#define OPEN_SPANS_PER_THREAD 32

struct open_span {
	u64 start;
	u32 pid, tid;
	u8 depth;
	bool has_fired;
	char name[SPAN_NAME_MAX + 1];
};

/* It starts out zeroed. */
struct open_spans {
	unsigned int count;
	u64 pushed_out;
	struct open_span table[OPEN_SPANS_MAX]; /* the oldest first */
};

/* @is_whole: its thread ended it, and did not just exit. */
typedef void span_end_fn(void *context, struct open_span *span, u64 end, bool is_whole);

/*
 * Takes any side-band record, and gives @ended each span that it ends. Where marks may have been
 * lost, it forgets the spans that they may have ended.
 */
void open_spans_observe(struct open_spans *spans, const struct record *record, span_end_fn *ended,
			void *context);
