/* SPDX-License-Identifier: MIT */
/* The plan's events, counted and not sampled. It needs CONFIG_CMD_STAT. */
#pragma once

#include "drivers/source/perf/open.h"

/* Opens them, disabled, and leaves out those that the machine lacks. Reports its errors. */
int counters_open(void);

/*
 * What @event has counted so far over all its tasks, on @cpu or on all with ANY_CPU. Returns false
 * if it is not open there.
 */
bool counter_read(const struct event *event, int cpu, struct count *total);

/* The value, had the event been on a counter for all the time that it was enabled. */
u64 count_scaled(struct count count);
