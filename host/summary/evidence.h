/* SPDX-License-Identifier: MIT */
/*
 * All that the detectors look at in one file: its boots, incidents, vitals and kernel log. It is
 * gathered in the pass that opens each recording, so it costs little more than 'info'.
 */
#pragma once

#include "host/session/chronicle.h"
#include "host/session/exits.h"
#include "host/vitals/series.h"

/* Further lines are only counted. */
#define LOG_LINES_MAX 1000000

struct moment {
	u32 recording; /* its number */
	u64 time;
	u64 date; /* 0 if the device did not know it */
};

struct log_line {
	struct moment at;
	const char *text; /* printable */
	u8 level;
	bool is_from_before; /* the kernel wrote it before the recording began */
	bool is_explained;   /* it is part of a report that a detector has dealt with */
};

struct logged_exits {
	struct exits exits;
	struct moment first, last;
	unsigned int index; /* of its recording */
};

struct evidence {
	const char *path;
	char *const *paths; /* that one, and any further pieces */
	struct chronicle chronicle;
	bool *has_samples, *has_waits; /* by the index of a recording */
	struct vitals_series *vitals;
	GPtrArray *tables[VITALS_TABLES]; /* the subjects of each, and then a NULL */
	/* For each reading, the seconds since the first, less those in which nothing was recorded.
	 */
	double *seconds;
	double observed; /* the last of those */
	GArray *log;	 /* of struct log_line, oldest first */
	GArray *crashes; /* of struct caught_crash, likewise */
	GStringChunk *texts;
	GArray *exits; /* of struct logged_exits, by recording; at most LOG_LINES_MAX */
	u64 lines_left_out, damaged_bytes;
	u64 lost, gaps; /* as in struct totals */
};

/* Returns 0 or a reported error. Call evidence_clear() either way. */
int evidence_read(struct evidence *evidence, char *const *paths);
void evidence_clear(struct evidence *evidence);

struct moment moment_of_reading(const struct evidence *evidence, u32 reading);
int moment_compare(struct moment a, struct moment b);

/* The value at that reading; 0 if there is none. */
s64 subject_value(const struct subject *subject, u32 column, u32 reading);
/* The memory of the device at that reading, or 0. */
s64 evidence_memory(const struct evidence *evidence, u32 reading);

#define for_each_subject(item, evidence, table)                                  \
	for (const struct subject *const *                                       \
		     item##_at = (const void *)(evidence)->tables[table]->pdata, \
		    *item;                                                       \
	     (item = *item##_at); item##_at++)
