/* SPDX-License-Identifier: MIT */
/*
 * A page of ftrace's trace buffer, as trace_pipe_raw gives it. The cursor is a view into the
 * caller's bytes, which may be anything: no entry reaches outside them.
 */
#pragma once

#include "core/lib/byte_order.h"
#include "core/tracepoint/tracepoint.h"

/* Each entry starts with a word: its type or length, then a time delta. */
#define FTRACE_TYPE_BITS  5
#define FTRACE_DELTA_BITS 27
/* They are bit fields, which a big-endian kernel lays out from the top. */
#define FTRACE_TYPE_SHIFT  (CPU_IS_BIG_ENDIAN ? FTRACE_DELTA_BITS : 0)
#define FTRACE_DELTA_SHIFT (CPU_IS_BIG_ENDIAN ? 0 : FTRACE_TYPE_BITS)

enum ftrace_type {
	FTRACE_TYPE_LONG = 0,	   /* the next word is the length, counting itself */
	FTRACE_TYPE_DATA_MAX = 28, /* up to here, the type is the payload's length in words */
	FTRACE_TYPE_PADDING,
	FTRACE_TYPE_TIME_EXTEND,
	FTRACE_TYPE_TIME_STAMP,
};

/* In a page's commit field, above the length of its data. */
#define FTRACE_MISSED_EVENTS BIT(31)
#define FTRACE_MISSED_STORED BIT(30) /* their number follows the data */

struct ftrace_page_layout {
	u32 size; /* of a whole page */
	u16 time_offset;
	u16 commit_offset;
	u16 data_offset;
	u16 long_size; /* the kernel's */
};

/* Takes the layout from the text of events/header_page. Returns 0 or -EBADMSG. */
int ftrace_page_layout_parse(struct ftrace_page_layout *layout, const char *text);

struct ftrace_page {
	const u8 *at, *end;
	bool missed;   /* entries were overwritten before this page */
	u64 nr_missed; /* or 0 if the page had no room to say */

	/* The entry that ftrace_page_next() found. */
	u64 time;
	struct bytes payload;
};

/* Starts on the @size bytes that one read gave. Returns 0, or -EBADMSG with an empty cursor. */
int ftrace_page_open(struct ftrace_page *page, const struct ftrace_page_layout *layout,
		     const void *bytes, size_t size);
/* Returns 1 with the next entry, 0 at the end, or -EBADMSG and then the end. */
int ftrace_page_next(struct ftrace_page *page);
