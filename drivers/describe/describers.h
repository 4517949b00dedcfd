/* SPDX-License-Identifier: MIT */
/* Every describer. A recording has all that are built in. */
#pragma once

#include "core/recorder/recorder.h"

extern const struct describer device_describer; /* the device, and the run's settings */
extern const struct describer wall_clock_describer;
extern const struct describer warning_describer;
extern const struct describer tag_describer;
extern const struct describer task_describer;	    /* names and mappings of tasks */
extern const struct describer kernel_map_describer; /* mappings of the kernel and its modules */
extern const struct describer kernel_name_describer;
extern const struct describer bpf_symbol_describer;
extern const struct describer vdso_describer;
extern const struct describer cgroup_describer;	 /* and namespaces */
extern const struct describer format_describer;	 /* of tracepoints */
extern const struct describer syscall_describer; /* the names of arguments */
extern const struct describer ftrace_describer;	 /* the tracer's settings */

/* Has a setting of the wall clock flushed at once. */
extern const struct source wall_clock_source;
