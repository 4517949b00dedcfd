/* SPDX-License-Identifier: MIT */
/* For this folder alone. */
#pragma once

#include "core/wait/waits.h"

/* wait_table.c */

struct wait_task *wait_task_find(struct waits *waits, u32 tid);
/* A new one has been off the CPU for as long as is known. NULL if it is not followed. */
struct wait_task *wait_task_get(struct waits *waits, u32 tid);
void wait_task_forget(struct waits *waits, struct wait_task *task);
void wait_stack_drop(struct waits *waits, struct wait_task *task);
/* Points @record at the task's stack, if it has one. */
void wait_stack_show(const struct wait_task *task, struct record *record);

/* cpu_holders.c */

/* Adds the run of the current task, up to now, to the CPU's history. */
void cpu_note_run(const struct waits *waits, struct wait_cpu *cpu);
/* Fills in the holder of @entry, if one on @cpu has held it longer since @task was runnable. */
void cpu_find_holder(const struct waits *waits, struct wait_cpu *cpu, const struct wait_task *task,
		     struct wait_entry *entry);

/* wait_writer.c */

/* Writes the task's active time and, unless it is running, its wait up to now, to end on @cpu. */
void wait_write(struct waits *waits, struct wait_task *task, u32 cpu, u32 flags);
