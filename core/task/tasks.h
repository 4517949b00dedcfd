/* SPDX-License-Identifier: MIT */
/*
 * The task table: names and mappings as the side-band records have given them, so that a later
 * segment can repeat them. It is a cache of fixed size, in the caller's storage. When it is full
 * it forgets the tasks that have exited, then those that were longest unused; /proc may still know.
 *
 * A pointer to a task lasts until the next call that adds to the table.
 */
#pragma once

#include "core/record/record.h"
#include "core/task/maps.h"

/* A task may be in any of this many entries. The table's size is a multiple of it. */
#define TASK_WAYS 8

struct task {
	u32 tid; /* 0 if the entry is free */
	u32 pid;
	u32 used;
	char comm[COMM_SIZE]; /* empty if unknown */
	bool exited;

	/* The rest counts only where tid is pid: it describes the process. */
	bool has_maps; /* the list is whole */
	bool doubtful; /* it may be out of date, or hold a cut path: ask /proc first */
	map_list maps;
};

struct tasks {
	struct task *table;
	u32 size;
	struct maps maps;
	u32 clock;
	u32 nr_mapped;
	u32 nr_evictions; /* changes when it forgets a task, or its mappings, to make room */
	bool saw_loss;	  /* side-band records may be missing */
	u32 nr_doubts;	  /* when it changes, what was repeated from the table may be wrong */
	u64 doubt_at;
};

/* Free entries too. */
#define for_each_task(task, tasks) \
	for (struct task *task = (tasks)->table; task < (tasks)->table + (tasks)->size; task++)

struct task *task_find(struct tasks *tasks, u32 tid);
/* Finds the task, or adds it with nothing known. @tid is not 0. */
struct task *task_get(struct tasks *tasks, u32 pid, u32 tid);

/* Acts on a side-band record. */
void tasks_observe(struct tasks *tasks, const struct record *record);
/* Empties the list of a process, whose mappings are all about to be observed. */
void task_reset_maps(struct task *process);
/* After a loss, and at most once a second, marks every task as one to look up in /proc again. */
void tasks_doubt(struct tasks *tasks, u64 now);

/* The task's name, or NULL if it is not known. */
const char *tasks_name(struct tasks *tasks, u32 pid, u32 tid);
/* The file mapped at @address, and the offset in it; or NULL. */
const char *tasks_mapped_file(struct tasks *tasks, u32 pid, u64 address, u64 *offset);
