/* SPDX-License-Identifier: MIT */
/*
 * Crashes on their way into the tiers. The detail gets each. The logbook gets the first of a kind
 * in each of its segments ahead of all else, and repeats while it has bytes to spare. Each has its
 * number among those of its kind, so any later one, or a NOTE_CRASH_COUNT, says how many there
 * were.
 */
#pragma once

#include "core/crash/crash.h"
#include "core/recorder/tiers.h"

/* With more, the kind that was longest unseen is forgotten, and starts again from 1. */
#define CRASH_KINDS_MAX 64

struct crash_tally {
	u32 kind;
	u32 count, logged; /* and how many of those the logbook knows of */
	u64 last_time;	   /* on the clock of the records */
	u64 pinned_at;
};

struct crash_notes {
	struct tiers *tiers; /* the owner sets it, and zeroes the rest */
	u64 count_at;
	struct crash_tally tallies[CRASH_KINDS_MAX];
};

/* Records a crash at the loop's time, and fires a trigger for it. */
void crash_notes_put(struct crash_notes *notes, struct crash_report *report);
/* Now and then, and @at_end, tells the logbook of the repeats that it had no room for. */
void crash_notes_count(struct crash_notes *notes, bool at_end);
