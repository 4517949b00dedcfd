/* SPDX-License-Identifier: MIT */
/*
 * The task table: names and mappings as the side-band records have told them, so that a later
 * segment can be told again. It is a cache of fixed size, in the caller's storage. When it is full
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
	u32 name_segment;     /* the last segment that was told the name */
	bool exited;

	/* The rest counts only where tid is pid: it describes the process. */
	bool has_maps; /* the list is whole */
	bool doubtful; /* it may be out of date, or hold a cut path: ask /proc first */
	map_list maps;
	u32 maps_segment;
	u32 failed_segment; /* the last one in which /proc could not help */
};

struct tasks {
	struct task *table;
	u32 size;
	struct maps maps;
	u32 segment; /* the recorder counts this up, from 1 */
	u32 clock;
	bool saw_loss; /* the kernel lost records; whoever repairs that clears it */
};

extern struct tasks tasks;

struct task *task_find(u32 tid);
/* Finds the task, or adds it with nothing known. @tid is not 0. */
struct task *task_get(u32 pid, u32 tid);

/* Acts on a side-band record that the current segment has been given. */
void tasks_observe(const struct record *record);
/* Empties the list of a process, whose mappings are all about to be observed. */
void task_reset_maps(struct task *process);
/* Marks every task as needing to be told again, from /proc if it still can be. */
void tasks_doubt(void);
