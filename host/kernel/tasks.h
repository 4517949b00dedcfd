/* SPDX-License-Identifier: MIT */
/*
 * The life of each task, as the scheduler's tracepoints and perf's SWITCH records tell it. A span
 * counts only if its start was seen and nothing was lost since; it is cut to --time, and the other
 * filters apply to it too. The idle tasks are left out.
 */
#pragma once

#include "host/session/replay.h"

#define SCHED_SWITCH "sched:sched_switch"

enum task_state {
	TASK_UNKNOWN,
	TASK_RUNNING,
	TASK_PREEMPTED,
	TASK_ASLEEP,
	TASK_WOKEN, /* and not yet running */
	TASK_DEAD,
	NR_TASK_STATES,
};

/* The time off the CPU that began at one stack, until the task ran again. */
struct off_cpu {
	const struct stack *stack;
	u64 time, count;
};

/* Names are printable and interned. */
struct sched_task {
	u32 pid, tid, parent;
	const char *comm;
	const char *program; /* of its last exec, or NULL */
	u64 start;	     /* of its fork, or when it was first seen */
	u64 end;	     /* of its exit, or 0 */
	bool forked;	     /* its start is known */
	bool shown;	     /* the filters admit some of it */

	u64 time[NR_TASK_STATES];
	u64 switches; /* off the CPU */
	u64 wakeups, worst_wakeup, worst_wakeup_time;
	GHashTable *off_cpu; /* of struct off_cpu, by stack; NULL if there are none */

	/* The rest is for tasks.c alone. */
	enum task_state state;
	u64 since, losses;
	u32 cpu;
	struct off_cpu *off;
};

struct sched_tasks {
	GPtrArray *all; /* in order of appearance; a tid that is used again is a new task */
	bool saw_wakeups, saw_stacks;
	s64 boot_offset;   /* spans are measured on the clock that time_to_buffer() gives with it */
	u64 unseen_starts; /* switches away from a task that was not seen to get the CPU */

	/* The rest is for tasks.c alone. */
	struct session *session;
	GHashTable *by_tid;
	u64 losses;
	int (*hit)(void *context, const struct hit *hit);
	void *context;
};

/*
 * Replays @session, and adds its tasks to @tasks, which starts out zeroed. @hit, unless NULL, gets
 * every hit afterwards. Returns 0 or a reported error.
 */
int sched_tasks_add(struct sched_tasks *tasks, struct session *session,
		    int (*hit)(void *context, const struct hit *hit), void *context);
void sched_tasks_clear(struct sched_tasks *tasks);

u64 sched_tasks_span(const struct sched_tasks *tasks, u64 from, u64 to);

/* During the replay: the CPU time that @tid has had up to now, or NEVER if it is not running. */
u64 sched_tasks_cpu_time(const struct sched_tasks *tasks, u32 tid);
