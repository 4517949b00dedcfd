/* SPDX-License-Identifier: MIT */
/*
 * The processes that exist, whether or not a reading has room for them: to tell which have run,
 * which have ended, and which descend from those that are followed.
 */
#pragma once

#include "core/vitals/vitals.h"

#define CENSUS_MAX (8 * VITALS_PROCESSES_MAX)

struct census_entry {
	u32 pid, parent;
	u64 start;
	u64 runtime;  /* in ns, when it was last read; 0 if that is unknown */
	u64 cpu;      /* in ms */
	u32 recent;   /* ms of CPU time since the reading before */
	u32 stat_rss; /* in pages: rough on newer kernels, but it tells of a change */
	bool listed;  /* /proc has it now */
	bool known;   /* parent, start and cpu have been read */
	bool followed;
	bool is_kernel;
};

struct census {
	bool follows;
	u32 nr, left_out;
	struct census_entry entries[CENSUS_MAX]; /* by pid */
};

struct census_entry *census_find(struct census *census, u32 pid);
/* Finds or adds it. NULL if there is no room. */
struct census_entry *census_add(struct census *census, u32 pid);
/* Adds the pids that @root/proc lists, and drops the others. */
void census_take(struct census *census, const char *root);
/* Follows the children of those that are followed, to any depth. */
void census_spread(struct census *census);
