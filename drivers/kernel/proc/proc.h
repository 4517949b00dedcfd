/* SPDX-License-Identifier: MIT */
/* The lines of /proc that describe tasks and modules. Results point into the text. */
#pragma once

#include "core/record/abi.h"

/* From /proc/PID/task/TID/stat. */
struct proc_stat {
	char comm[COMM_SIZE];
	u32 ppid;
	u32 nr_threads;
	bool is_zombie;
};

/* From /proc/modules. */
struct proc_module {
	const char *name;
	size_t length;
	u64 start, size;
};

bool proc_parse_stat(const char *text, struct proc_stat *stat);
bool proc_parse_module(const char *line, struct proc_module *module);
/* A line of /proc/PID/maps: fills in all of @body but the ids, and returns the path; or NULL. */
const char *proc_parse_map(const char *line, struct mmap2_body *body);

/* These return false or 0 if the task is gone. */
bool proc_read_stat(u32 pid, u32 tid, struct proc_stat *stat);
u32 proc_pid_of(u32 tid);
/* Whether it is in our network namespace, and so sees the same abstract sockets. */
bool proc_shares_network(u32 pid);
