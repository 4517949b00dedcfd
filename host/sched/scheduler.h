/* SPDX-License-Identifier: MIT */
/*
 * The host's one model of the scheduler: the life of each task, from the scheduler's tracepoints
 * and perf's SWITCH records, or from the samples of --off-cpu. Reports sum its intervals, and the
 * timeline and exports draw them.
 *
 * It follows every task on every CPU, and applies the filters to the intervals that result. An
 * interval counts only if its start was seen and nothing was lost since. Idle tasks are left out.
 */
#pragma once

#include "host/sched/prev_state.h"
#include "host/sched/wait_details.h"

#define SCHED_SWITCH "sched:sched_switch"

/* The time off the CPU that began at one stack, until the task ran again. */
struct off_cpu {
	const struct stack *stack;
	u64 time, count;
};

/* Names are printable and interned. */
struct sched_task {
	u32 pid, tid, parent;
	const char *comm;    /* its latest name */
	const char *program; /* of its last exec, or NULL */
	s32 prio;	     /* its latest, or WAIT_NO_PRIO */
	u64 start;	     /* of its fork, or when it was first seen */
	u64 end;	     /* of its exit, or 0 */
	bool forked;	     /* its start is known */
	bool shown;	     /* the filters admit some of it */
	u64 last_seen;	     /* if its exit may have been lost, the time of its last change; or 0 */

	u64 time[NR_TASK_STATES];
	u64 switches; /* off the CPU */
	u64 wakeups, worst_wakeup, worst_wakeup_time;
	GHashTable *off_cpu; /* of struct off_cpu, by stack; NULL if there are none */

	/* The rest is for this folder alone. */
	enum task_state state;
	u64 since, losses;
	u64 exiting_at; /* the last time that it was seen in its exit */
	u32 cpu;
	struct off_cpu *off;
	const char *waker;
	struct wait_details wait;
	struct active_details active;
	u64 told_until;		  /* by the samples of --off-cpu */
	const char *session_comm; /* the session's name for it, when last looked at */
	bool has_exec_comm;	  /* a COMM record has named its latest exec */
	bool is_traced;		  /* it has been seen to leave a CPU */
};

/*
 * A task's time in one state, cut to --time. A wait for a CPU belongs to the CPU that ends it.
 * A wait that outlasts the recording is given up to its end, but is in no task's sums.
 */
struct sched_interval {
	const struct sched_task *task;
	enum task_state state;
	u64 start, end;
	u32 cpu;	   /* or UNKNOWN_ID */
	const char *waker; /* of TASK_WOKEN */
	struct wait_details wait;
	struct active_details active;
};

/* Each member is optional. The first two are as in struct replay, and follow the model's step. */
struct sched_observer {
	int (*record)(void *context, const struct record *record);
	int (*occurrence)(void *context, const struct occurrence *occurrence);
	/* Those of one task, and the runs on one CPU, come in time order. */
	void (*interval)(void *context, const struct sched_interval *interval);
	void *context;
};

struct scheduler {
	/* The caller may set these. */
	bool sums_stacks;   /* to get each task's off_cpu, and the stacks of waits */
	bool prefers_waits; /* to go by the samples of --off-cpu even if there is every switch */
	bool unfiltered;    /* to get every interval, whole */

	GPtrArray *tasks; /* in order of appearance; a tid that is used again is a new task */
	GArray *gaps;	  /* of struct period, in order: where --off-cpu lacked events */
	bool saw_wakeups, saw_stacks;
	s64 boot_offset;   /* spans are measured on the clock that time_to_buffer() gives with it */
	u64 unseen_starts; /* switches away from a task that was not seen to get the CPU */
	u64 losses;	   /* places so far where switches may be missing */
	u32 silent_cpus;   /* after the replay: those with no switch, which may not have been traced
			    */
	bool in_step;	   /* the last sched_switch was away from the task known to run there */

	/* The rest is for this folder alone. */
	struct session *session;
	const struct sched_observer *observer;
	GHashTable *by_tid;
	GHashTable *by_cpu; /* the task that was last switched in; NULL for the idle task */
	struct prev_state_bits state_bits;
	bool has_switches, has_tracepoint, reads_waits;
	unsigned int next_gap;
	u64 unseen_ends; /* switches to a CPU whose task was not seen to leave it */
};

/* Whether the recording says what ran when, by sched_switch or by SWITCH records. */
bool session_has_switches(const struct session *session);
/* Whether it has the samples of --off-cpu. */
bool session_has_waits(const struct session *session);

/*
 * Replays @session, and adds its tasks to @sched, whose other members start out zeroed. Returns 0
 * or a reported error.
 */
int scheduler_replay(struct scheduler *sched, struct session *session,
		     const struct sched_observer *observer);
void scheduler_clear(struct scheduler *sched);

/* After a replay: whether it had anything of a task with this tid. */
bool task_was_seen(const struct scheduler *sched, u32 tid);

u64 scheduler_span(const struct scheduler *sched, u64 from, u64 to);

/* During the replay: the CPU time that @tid has had up to now, or NEVER if it is not running. */
u64 scheduler_cpu_time(const struct scheduler *sched, u32 tid);
