/* SPDX-License-Identifier: MIT */
/*
 * The vitals of one or more recordings, decoded: when each reading was taken, and a series of
 * values for each column of each thing that was read. A value that stays the same is kept once, so
 * a month of a hundred processes takes some tens of MiB. It all counts against KEEP_MAX.
 */
#pragma once

#include "core/vitals/selector.h"
#include "host/session/session.h"

/* A reading stands for the time since the one before. */
struct reading_time {
	u64 time, date; /* in ns; the date is 0 if it is not known */
	u64 uptime;	/* in ms */
	u64 span;	/* in ms; 0 for the first of a recording */
	u32 recording;	/* its number */
};

/* Consecutive readings with one value. Where there is no run, there was no value. */
struct run {
	u32 first, last; /* indexes of readings */
	s64 value;
	s64 growth; /* of a counter, up to the first of them; 0 where that is not known */
};

/* A process, a disk, the memory: what a row is about, within one recording. */
struct subject {
	struct vitals_row row;	    /* its identity, latest name and latest values */
	const char *name;	    /* printable and interned */
	GArray *series[ANY_COLUMN]; /* by column, of struct run; or NULL */
	/* While it is being read: the last runs of the open columns reach up to this reading. */
	u32 seen, open;
};

struct vitals_series {
	GArray *readings;	     /* of struct reading_time, oldest first */
	GPtrArray *subjects;	     /* of struct subject, as they appeared */
	u32 left_out[VITALS_TABLES]; /* the most rows for which a reading had no room */
	u32 nr_recordings;	     /* that have readings here */
	u64 nr_filtered;	     /* readings outside the time that was asked for */
	u64 nr_unreadable;	     /* notes that are damaged, or build on one that is missing */
};

struct vitals_series *series_new(void);
void series_free(struct vitals_series *all);

typedef struct vitals_series vitals_series_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vitals_series_t, series_free)

/*
 * Adds the readings of @session that the filters admit. Give recordings oldest first. Returns 0,
 * even if there are none, or a reported error.
 */
int series_read(struct vitals_series *all, struct session *session);
/* The same in steps, for a watcher. Close it with the open session, or NULL if that failed. */
struct series_reader *series_reader_open(struct vitals_series *all);
void series_reader_take(struct series_reader *reader, const struct session *session,
			const struct record *record);
void series_reader_close(struct series_reader *reader, const struct session *session);
/* For series_read(). @growth counts only for a counter. */
void series_append(struct subject *subject, u32 column, u32 reading, s64 value, s64 growth);
void subject_free(void *data);

#define for_each_run(run, runs)                                                  \
	for (const struct run *run = (runs) ? (const void *)(runs)->data : NULL; \
	     run && run < (const struct run *)(runs)->data + (runs)->len; run++)

static inline const struct reading_time *series_time(const struct vitals_series *all, u32 reading)
{
	return &g_array_index(all->readings, struct reading_time, reading);
}

/* By how much a counter has grown. */
s64 series_total(const GArray *runs);

/* Where a gauge began and ended: the medians of its first and last tenths, which ignore a spike. */
struct drift {
	s64 from, to;
};

struct drift series_drift(const struct subject *subject, u32 column);
