/* SPDX-License-Identifier: MIT */
/*
 * The marks that make an application's spans and counters, as Android's atrace writes them:
 * "B|PID|NAME", "E|PID" and "C|PID|NAME|VALUE". PID is ignored, since the kernel says who wrote.
 */
#pragma once

#include "core/record/note.h"

/* The rest of a longer name is left out. */
#define SPAN_NAME_MAX 127

enum span_line_kind {
	SPAN_LINE_BEGIN = 'B',
	SPAN_LINE_END = 'E',
	SPAN_LINE_COUNTER = 'C',
};

struct span_line {
	enum span_line_kind kind;
	u32 pid, tid;
	char name[SPAN_NAME_MAX + 1]; /* empty for an end */
	char value[24];		      /* of a counter: digits, perhaps with a sign and a fraction */
};

/* Whether @record says that such marks may be missing: those of process @pid, or with 0 of any. */
bool span_lines_lost(const struct record *record, u32 *pid);
/* Fills @line, and returns true, if @record is such a mark. */
bool span_line_read(const struct record *record, struct span_line *line);
