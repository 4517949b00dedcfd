/* SPDX-License-Identifier: MIT */
/*
 * The rule for a sink that cannot keep up, read off the writer's backlog. From half of the allowed
 * backlog on, profiling samples are thinned. From seven eighths on, all samples are dropped.
 * Side-band records go only when the queue itself is full.
 */
#pragma once

#include "core/recorder/writer.h"

/* One profiling sample in this many may be kept; with 0, no sample of any kind. */
u32 backpressure_thinning(struct writer *writer);
bool backpressure_admits_sideband(struct writer *writer);
/* Whether the writer can be given more without anything being thinned. */
bool backpressure_is_low(struct writer *writer);
