/* SPDX-License-Identifier: MIT */
/* For off_cpu.c: the tracepoints that the wait tracker needs, and what their payloads mean to it.
 */
#pragma once

#include "core/task/tasks.h"
#include "core/wait/waits.h"

/* Adds them to the plan. Returns the one with the stacks; NULL, reported. */
const struct event *wait_events_add(bool system_wide);
/* Tells the tracker of a sample of one of them. @tasks has the names. */
void wait_events_take(struct waits *waits, struct tasks *tasks, const struct record *record);
