/* SPDX-License-Identifier: MIT */
/*
 * The logbook: a second stream that reaches back for --keep, however fast records come. It takes
 * the vitals, the log, marks, triggers and profiling samples, and thins each to fit its budget
 * before it is coded, so nothing is ever rewritten. Readings are merged, samples are kept one in N
 * with that weight, spans are summed up by name, and lines are counted.
 */
#pragma once

#include "core/recorder/budget.h"
#include "core/recorder/vitals_notes.h"
#include "core/span/span_digest.h"

/* Its recorder's: finer times would cost a sample a fifth more. */
#define LOGBOOK_TIME_RESOLUTION NSEC_PER_MSEC

struct logbook {
	/* The owner sets these, and zeroes the rest. */
	struct recorder *recorder;
	u64 keep;
	struct vitals *merged;	   /* room for the readings that wait; NULL without vitals */
	struct span_digest *spans; /* or NULL */

	struct vitals_notes *vitals;
	struct budget budget;
	/*
	 * The samples that have come lately, fading with each gap; and what one has been costing.
	 */
	u64 arrivals, arrivals_weighed, gap, gap_ends_at;
	u32 sample_cost;
	u64 spans_paid_at; /* when spans will have earned what they have cost */
	u64 flush_at;
	bool has_new_vitals;
};

/* Sets the budget from the writer's traits. Refuses a sink that is too small, with a report. */
int logbook_fit(struct logbook *logbook);
void logbook_begin(struct logbook *logbook);
/* Takes any record of the loop. */
void logbook_put(struct logbook *logbook, struct record *record);
void logbook_put_vitals(struct logbook *logbook, const struct vitals *reading);
/* A block's header costs as much as a sample, so unless it @is_urgent this may do nothing. */
void logbook_flush(struct logbook *logbook, bool is_urgent);
void logbook_end(struct logbook *logbook);
