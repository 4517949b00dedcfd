/* SPDX-License-Identifier: MIT */
/*
 * Scrubbing: of a sample's user stack and registers, keeps only the words that point into the
 * task's code or its stack. That is all an unwinder needs, it codes far smaller, and the keys and
 * text that lie on a stack stay on the device.
 */
#pragma once

#include "core/record/record.h"

/* --call-graph dwarf,full */
extern bool keep_full_stacks;

/*
 * Points @sample at scrubbed copies, which last until the next call. Even with keep_full_stacks it
 * cuts off the stale bytes past the end of the stack. If the task's mappings are unknown, only its
 * pointers into the stack are kept.
 */
void scrub(struct record *sample);
