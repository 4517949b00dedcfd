/* SPDX-License-Identifier: MIT */
/* For this folder alone: how the samples of --off-cpu move a task through its states. */
#pragma once

#include "host/sched/scheduler.h"

/* Fills sched->gaps, ahead of the replay. Returns 0 or a reported error. */
int wait_gaps_read(struct scheduler *sched);
void on_wait_sample(struct scheduler *sched, const struct occurrence *occurrence);
