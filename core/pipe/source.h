/* SPDX-License-Identifier: MIT */
/*
 * A source: where records come from. It has lanes, which the loop merges by time, or it has
 * side-band records to add to what others produce, or both. Every function may be NULL, all run on
 * the loop's thread, and each reports its own errors.
 */
#pragma once

#include "core/event/event.h"

/* One stream of records in about time order, such as one CPU's ring. Its source owns it. */
struct lane {
	int fd;	     /* wakes the loop when readable; -1 for none. The loop drops it on POLLHUP. */
	bool ready;  /* the loop sets it: @fd was readable at the last wake-up */
	bool behind; /* see loop_note_backlog() */
	/* Returns the time of the oldest record, or NEVER if there is none just now. */
	u64 (*peek)(struct lane *lane);
	/* After a peek that found one: passes that record to loop_deliver(), and frees its room. */
	void (*take)(struct lane *lane);
	/* Optional: a pass of the merge is over, so do what was put off for the sake of batching.
	 */
	void (*rest)(struct lane *lane);
};

/* As peek, for a lane that only wakes the loop. */
u64 lane_peek_nothing(struct lane *lane);

struct source {
	/* Opens the plan's events of its kind, disabled, with their layouts set, and adds lanes. */
	int (*open)(void);
	/* Emits what already exists. Runs once, in the first segment, ahead of FINISHED_INIT. */
	void (*synthesize)(void);
	/* Starts or stops its events. With plan_starts_on_exec(), exec follows a start at once. */
	int (*enable)(bool on);
	/* The part of a filter that the kernel cannot apply: false if @sample was not asked for. */
	bool (*admit)(const struct record *sample);
	/* Runs after each wake-up of the loop: at least once per flush interval. */
	void (*tick)(u64 now);
	/* Runs once it is stopped and its lanes are empty: emits the last counts. */
	void (*finish)(void);
	/* Leaves the kernel as it was. Also runs after its own open() failed. */
	void (*close)(void);

	/* These run only when recording. They keep each segment able to stand alone. */

	/* A segment has begun: forget what was emitted, and emit what every segment needs. */
	void (*begin_segment)(void);
	/* @event has just been described in this segment: emit what else it needs. */
	void (*describe)(const struct event *event);
	/* Emit what @sample, which is about to be coded, needs and this segment lacks. */
	void (*annotate)(const struct record *sample);
	/* Emit what was batched: a flush follows, and with @last the segment's end. */
	void (*settle)(bool last);
};
