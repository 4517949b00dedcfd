/* SPDX-License-Identifier: MIT */
/* Every source. A run opens all that are built in, and each looks in the plan for its work. */
#pragma once

#include "core/pipe/source.h"

extern const struct source system_source; /* facts about the device, and its clock */
extern const struct source tasks_source;  /* names and mappings of tasks */
extern const struct source kernel_source; /* mappings of the kernel and its modules */
extern const struct source vdso_source;
extern const struct source kmsg_source;
extern const struct source perf_source;
extern const struct source cgroup_source;     /* existing cgroups and namespaces */
extern const struct source ksymbol_source;    /* existing BPF programs and trampolines */
extern const struct source tracepoint_source; /* formats */
extern const struct source syscall_source;    /* argument names */
extern const struct source bpf_source;
extern const struct source ftrace_source;
extern const struct source symbols_source; /* names of the kernel functions that were hit */

enum kmsg_mode {
	KMSG_OFF,
	KMSG_FROM_NOW,
	KMSG_FROM_BOOT,
};

extern enum kmsg_mode kmsg_mode;

/* --no-symbols */
extern bool symbols_disabled;
