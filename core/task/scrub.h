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
