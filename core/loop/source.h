/* SPDX-License-Identifier: MIT */
/*
 * A source: where records come from. It adds lanes, which the loop merges by time, or it delivers
 * records of its own when the loop wakes. Every function may be NULL, all run on the loop's thread
 * and must be quick, and each reports its own errors.
 */
#pragma once

#include "core/event/event.h"

struct loop;

/* One stream of records in about time order, such as one CPU's buffer. Its source owns it. */
struct lane {
	struct loop *loop; /* loop_add_lane() sets it */
	int fd;		   /* wakes the loop when readable, or -1. The loop drops it on POLLHUP. */
	bool behind;	   /* see loop_note_backlog() */
	/* Returns the time of the oldest record, or NEVER if there is none just now. */
	u64 (*peek)(struct lane *lane);
	/* After a peek that found one: passes that record to loop_deliver(), and frees its room. */
	void (*take)(struct lane *lane);
	/* Optional: a pass of the merge is over, so do what was put off to batch it. */
	void (*rest)(struct lane *lane);
};

/* A descriptor that holds no records, and only wakes the loop. */
struct waker {
	int fd;
	bool ready; /* the loop sets it: @fd was readable at the last wake-up */
};

/* The part of a filter that the kernel cannot apply: false if @sample was not asked for. */
typedef bool admit_fn(const struct record *sample);

struct source {
	/* Opens its events, disabled and with their layouts set. Adds lanes, wakers and filters. */
	int (*open)(struct loop *loop);
	/* Starts or stops its events. */
	int (*enable)(struct loop *loop, bool on);
	/* Runs after each wake-up of the loop: at least once per flush interval. */
	void (*tick)(struct loop *loop);
	/* Runs once it is stopped and its lanes are empty: delivers the last counts. */
	void (*finish)(struct loop *loop);
	/* Leaves the kernel as it was. Also runs after its own open() failed. */
	void (*close)(void);
};
