/* SPDX-License-Identifier: MIT */
/*
 * Reads the vitals from /proc and /sys. What a kernel lacks, or does not let us see, is missing
 * from the reading, and is no error.
 *
 * A zeroed reader reads this machine and all its processes. It may start threads, so it must be in
 * static storage, where the part that it does not use costs nothing. One thread at a time may call
 * these functions.
 */
#pragma once

#include "core/vitals/vitals.h"
#include "drivers/vitals/census.h"
#include "drivers/vitals/slow_reads.h"
#include "drivers/vitals/totals.h"

struct vitals_watch {
	const char *name, *path;
	size_t name_length;
};

struct vitals_reader {
	const char *root; /* the folder that holds proc and sys; NULL for / */
	bool brief;	  /* only the system, memory, CPU times and processes */

	u32 nr_watches;
	struct vitals_watch watches[VITALS_WATCHES_MAX];
	struct slow_reads slow;
	struct counter_totals totals;
	struct census census;
	struct vitals last; /* the reading before: the caller may look at it between calls */
};

/* Adds "NAME=PATH", which must last. Returns 0, or what misuse() gave. */
int vitals_watch(struct vitals_reader *reader, const char *text);

/*
 * From now on, reads only the processes that were given here, and their descendants. Returns 0, or
 * -ENOSPC, silently, beyond CENSUS_MAX.
 */
int vitals_follow(struct vitals_reader *reader, u32 pid);

/*
 * Takes a reading. It blocks: for a millisecond or two as a rule, and for SLOW_WAIT_MS more for
 * each mount or sensor that has just stopped answering. Returns 0, or a negative errno, silently,
 * if /proc cannot be read at all.
 */
int vitals_read(struct vitals_reader *reader, struct vitals *out);
