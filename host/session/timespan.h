/* SPDX-License-Identifier: MIT */
/* The value of --time: a stretch of a recording, whose ends may be relative to it. */
#pragma once

#include "core/lib/types.h"

enum anchor {
	ANCHOR_NONE,  /* it is open at this end */
	ANCHOR_CLOCK, /* 1234.5, as script shows it */
	ANCHOR_FIRST, /* +2s */
	ANCHOR_LAST,  /* -2s */
	ANCHOR_SHARE, /* 25%, in billionths of a percent */
};

struct timespan {
	struct bound {
		enum anchor anchor;
		u64 value;
	} start, end;
};

/* Takes START,END and perf's A%-B% and A%/N. Returns 0, or misuse that it has reported. */
int timespan_parse(struct timespan *span, const char *text);
/* Turns the times of a recording's @first and @last samples into those of the span's ends. */
void timespan_apply(const struct timespan *span, u64 *first, u64 *last);
