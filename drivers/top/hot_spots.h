/* SPDX-License-Identifier: MIT */
/*
 * The CPU time of one frame of 'mote top', by file and offset. Time that finds no room among the
 * spots still counts for its file, and time that finds none among the files for FILE_UNKNOWN.
 */
#pragma once

#include "core/task/tasks.h"
#include "drivers/top/elf_functions.h"

#define HOT_FILES_MAX 128

enum {
	FILE_KERNEL, /* its offsets are addresses */
	FILE_UNKNOWN,
	FIRST_MAPPED_FILE,
};

struct hot_spot {
	u64 offset;
	u64 time, idle_task_time; /* the second is a part of the first */
};

struct hot_file {
	u64 time;
	u32 nr_spots; /* they follow those of the file before, by offset */
	/* One of its mappings, to open it by. */
	u32 tid;
	u64 start, length;
	struct mapped_file mapped;
};

struct hot_spots {
	u32 nr_files, nr_spots;
	u64 nr_lost;
	struct hot_file files[HOT_FILES_MAX];
	struct hot_spot spots[ELF_OFFSETS_MAX];
};

/* Also makes a zeroed one ready. */
void hot_spots_clear(struct hot_spots *hot);
/* Takes any record. A sample must be of cpu-clock, whose period is a time. */
void hot_spots_add(struct hot_spots *hot, struct tasks *tasks, const struct record *record);
