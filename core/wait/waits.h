/* SPDX-License-Identifier: MIT */
/*
 * The wait tracker. It follows the scheduler and the interrupts of every CPU, in time order, and
 * makes a sample of each long wait (wait_entry.h). A task's stack is held from when it leaves a CPU
 * until it is back. Short waits are summed, and one in every SAMPLE_EVERY times the minimum is kept
 * as an example.
 *
 * All storage is the owner's. A task or a stack that finds no room is counted and left out.
 */
#pragma once

#include "core/event/event.h"
#include "core/wait/wait_entry.h"

#define WAIT_BUCKETS 256
#define WAIT_RUNS    16
/* With the markers of its two sections. */
#define WAIT_CHAIN_MAX 130
#define SAMPLE_EVERY   5

/* A task, or with tid 0 an interrupt or the idle task. The name may be empty. */
struct actor {
	char comm[COMM_SIZE];
	u32 tid;
	s32 prio;
};

enum interrupt_level {
	LEVEL_SOFT,
	LEVEL_HARD,
	NR_LEVELS
};

struct wait_cpu {
	struct actor current;
	bool is_known; /* who is current */
	u64 since;     /* from when the current task's run is not yet in @runs */
	u64 last_event;
	char interrupts[NR_LEVELS][COMM_SIZE]; /* those under way; empty if there is none */
	u64 interrupt_edge;
	/* The latest. One task's runs are joined if they follow closely, so @time may be less. */
	struct cpu_run {
		struct actor task;
		u64 start, end, time;
	} runs[WAIT_RUNS];
	u32 nr_runs;
};

struct held_stack;

struct wait_task {
	u32 tid, pid; /* tid is 0 if the entry is free */
	struct wait_task *next;
	struct held_stack *stack;
	bool is_running;
	u16 cpu, flags;
	s32 prio;
	struct actor waker;
	u64 left_at, woken_at, written_at; /* woken_at is 0 while it sleeps */
	u64 unsampled;			   /* short waiting since the last example */

	/* What has not been written of the time before left_at. */
	struct active_time {
		u64 since, short_asleep, short_runnable, irq;
		u32 nr_short;
		/* A majority vote: the leading interrupt, its lead, and its time in the lead. */
		char irq_name[COMM_SIZE];
		u64 irq_lead, irq_named;
	} active;
};

struct waits {
	/* The owner sets these, and then calls waits_restart(). */
	u64 min;
	struct event *event; /* of the samples; its attr says what a stack consists of */
	/* Returns the process of a task that is to be followed, else 0. */
	u32 (*process_of)(void *context, u32 tid);
	/* It may call waits_write(). */
	void (*deliver)(void *context, struct record *sample);
	void *context;
	struct wait_cpu *cpus;
	struct wait_task *tasks;
	u64 *stack_words;
	u32 nr_cpus, max_tasks, max_stack_words;

	u64 lost_tasks, lost_stacks; /* how often there was no room */
	u64 since;		     /* a task that is not in the table has not run since then */
	u64 now;

	u32 nr_tasks, nr_stack_words; /* that have ever been in use */
	struct wait_task *buckets[WAIT_BUCKETS], *free_tasks;
	struct held_stack *free_stacks;
};

/* Forgets every task and CPU. All that happens from @time on must be told. */
void waits_restart(struct waits *waits, u64 time);
/* Adds a task that may never be heard of otherwise. */
void waits_expect(struct waits *waits, u32 tid);

/* Ahead of each of the four below: task @tid is on CPU @number at @time. Returns that CPU. */
struct wait_cpu *waits_at(struct waits *waits, u32 number, u64 time, u32 tid);
/* @state is sched_switch's prev_state. */
void waits_switch(struct waits *waits, struct wait_cpu *cpu, const struct actor *prev, u64 state,
		  const struct actor *next);
/* A NULL @waker is the interrupt that @cpu is serving. */
void waits_wake(struct waits *waits, struct wait_cpu *cpu, u32 tid, const struct actor *waker);
void waits_fork(struct waits *waits, struct wait_cpu *cpu, u32 tid, const struct actor *parent);
/* The interrupt @name begins or, with an empty name, the one at that level ends. */
void waits_interrupt(struct waits *waits, struct wait_cpu *cpu, enum interrupt_level level,
		     const char name[COMM_SIZE]);
/* @record has the stack with which @tid leaves a CPU. It may come before or after the switch. */
void waits_keep_stack(struct waits *waits, u32 tid, const struct record *record);

/* Writes what every task has done up to @time. With @only_due, just that of which much is new. */
void waits_write(struct waits *waits, u64 time, bool only_due);
