/* SPDX-License-Identifier: MIT */
/*
 * The gate's rule for a sink that cannot keep up, read off the writer's backlog. From half of the
 * allowed backlog on, it keeps one profiling sample in N and records N. From seven eighths on it
 * drops all samples. Side-band records go only when the queue itself is full. All is counted.
 */
#pragma once

#include "core/event/event.h"

bool pressure_admit_sample(const struct event *event);
bool pressure_admit_sideband(void);

/* Emits the losses so far, if there is room. */
void pressure_report(void);
/* Emits N anew, for a reader that starts here. */
void pressure_repeat(void);
/* Whether side-band records were dropped and there is room again: a new segment repairs that. */
bool pressure_wants_segment(void);
/* Whether the writer can be given more without anything being thinned. */
bool pressure_is_low(void);
/* The losses that there has been no room to emit. */
u64 pressure_unreported(void);
/* The samples that thinning has left out. */
u64 pressure_thinned(void);
