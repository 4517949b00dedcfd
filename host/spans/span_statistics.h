/* SPDX-License-Identifier: MIT */
/* Spans and counters summed up by name, over any number of recordings. */
#pragma once

#include "host/spans/app_spans.h"

/* One span or value, and where to find it. */
struct extreme {
	double size; /* a span's nanoseconds, or the value */
	struct task task;
	u64 time, date; /* of its start; the date is 0 if the device did not know it */
	u32 recording;
};

struct span_row {
	const char *name;
	u64 count, total;
	u64 median, p99; /* by nearest rank */
	struct extreme worst;
	u64 estimated; /* of @count, those that are known only by a weight in the logbook */
	/* Spans that had not ended are in none of the above. */
	u64 nr_open;
	struct extreme longest_open;
	GHashTable *tasks; /* the set of its threads' names */
	GArray *lengths;   /* for this folder alone */
};

struct counter_row {
	const char *name;
	u64 count;
	struct extreme least, most, last;
};

struct span_statistics {
	GPtrArray *spans;    /* of struct span_row; once finished, by total time */
	GPtrArray *counters; /* of struct counter_row, in order of appearance */
	u64 stray_ends, broken, too_deep, lost;
	GHashTable *span_rows, *counter_rows; /* by name */
};

/* @statistics starts out zeroed. Returns 0 or a reported error. */
int span_statistics_add(struct span_statistics *statistics, struct session *session);
void span_statistics_finish(struct span_statistics *statistics);
void span_statistics_clear(struct span_statistics *statistics);
