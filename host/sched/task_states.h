/* SPDX-License-Identifier: MIT */
/* For this folder alone: the state machine of each task, and the intervals that it yields. */
#pragma once

#include "host/sched/scheduler.h"

/* The living task with this tid, or NULL. */
struct sched_task *task_known(const struct scheduler *sched, u32 tid);
/* The same, made if it is new; NULL for an idle task. @comm, unless empty, is its name now. */
struct sched_task *task_seen(struct scheduler *sched, u32 tid, struct bytes comm);
/* The tid is given out again, so its old task is gone, whether or not that was seen. */
void task_retire(struct scheduler *sched, u32 tid);

struct off_cpu *task_off_cpu_at(struct sched_task *task, const struct stack *stack);

/* Ends the task's interval at @time, and starts one in @state. */
void task_enter(struct scheduler *sched, struct sched_task *task, enum task_state state, u32 cpu,
		u64 time);
/* In these two, a NULL @task is the idle task. */
void task_switch_in(struct scheduler *sched, struct sched_task *task, u32 cpu);
void task_switch_out(struct scheduler *sched, struct sched_task *task, enum task_state state,
		     u32 cpu);
/* Ends the task's last interval, once the replay is over. */
void task_finish(struct scheduler *sched, struct sched_task *task);
