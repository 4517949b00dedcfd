/* SPDX-License-Identifier: MIT */
/* What a task spent its time on, going by its state and by the functions in its stack. */
#pragma once

#include "host/sched/scheduler.h"

enum time_kind {
	TIME_RUNNING,
	TIME_INTERRUPTS,
	TIME_RUNNABLE,
	TIME_LOCK,
	TIME_IO,
	TIME_FAULT,
	TIME_SLEEP,
	TIME_TIMER,   /* the interrupt of timerlat's timer was late */
	TIME_SHORT,   /* sleeps of any kind that were only summed */
	TIME_WAIT,    /* a sleep without a stack to go by */
	TIME_UNKNOWN, /* the recording does not say */
	TIME_LOST,    /* it would have, but for a loss */
	NR_TIME_KINDS,
};

/* For text and JSON. */
extern const char *const time_kind_names[NR_TIME_KINDS];

/* Of a sleep that began at @stack, which may be NULL. */
enum time_kind sleep_kind(const struct stack *stack);
/* Of an interval that is not TASK_RUNNING. */
enum time_kind wait_kind(const struct sched_interval *interval);

/* The first frame after those of the tracepoint and the scheduler's core. */
unsigned int stack_past_scheduler(const struct stack *stack);
/* The system call that @stack is in, interned; or NULL. */
const char *stack_system_call(const struct stack *stack);
