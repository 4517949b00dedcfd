/* SPDX-License-Identifier: MIT */
/*
 * The cgroup hierarchy that perf events follow: version 1's perf_event if it is mounted, else
 * version 2. Paths are below its mount point, and start with a slash as the kernel's do.
 */
#pragma once

#include "core/lib/types.h"

/* Opens the cgroup's folder. Returns a negative errno, silently: -ENODEV if nothing is mounted. */
int cgroup_open(const char *path);

/*
 * Visits the cgroups, parents first, until @visit returns other than 0, and returns that. It
 * passes over those that are more than CGROUP_MAX_DEPTH deep or whose path exceeds PATH_LIMIT.
 */
int cgroup_each(int (*visit)(void *context, u64 id, const char *path), void *context);

#define CGROUP_MAX_DEPTH 32
