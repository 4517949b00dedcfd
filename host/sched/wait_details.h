/* SPDX-License-Identifier: MIT */
/* What an interval of the scheduler's model may say besides its state. Names are interned. */
#pragma once

#include "core/wait/wait_entry.h"
#include "host/symbols/frame.h"

/* A task or, with tid 0, an interrupt. Without a name it is nobody. */
struct sched_actor {
	const char *name;
	u32 tid;
	s32 prio; /* or WAIT_NO_PRIO */
};

/* The name of an interrupt that has none in the recording. */
#define SOME_INTERRUPT "?"

/* Of one time off the CPU, which may have several intervals. */
struct wait_details {
	u64 began;
	const struct stack *stack; /* or NULL */
	struct sched_actor waker;
	/* Who had the CPU while the task was runnable, and for at least what share of that time. */
	struct sched_actor holder;
	double held;
	bool is_open;	 /* it was not seen to end */
	bool is_unseen;	 /* it is older than @began, and its state is not known */
	bool is_sampled; /* it is short, and an example of those that were summed */
};

/* --off-cpu only sums these, so they lie somewhere in an interval of TASK_RUNNING. */
struct active_details {
	u64 short_asleep, short_runnable, interrupts;
	double nr_short;
	const char *interrupt; /* the one that took most of their time, or NULL */
};

/* The part of @whole that falls on @part of its @length. */
static inline struct active_details active_share(struct active_details whole, u64 part, u64 length)
{
	double share = part < length ? (double)part / (double)length : 1;

	return (struct active_details){ (u64)((double)whole.short_asleep * share),
					(u64)((double)whole.short_runnable * share),
					(u64)((double)whole.interrupts * share),
					whole.nr_short * share, whole.interrupt };
}

/* What is left of @length for the task's own work. */
static inline u64 active_running(const struct active_details *active, u64 length)
{
	u64 other = active->short_asleep + active->short_runnable + active->interrupts;

	return length - min(other, length);
}
