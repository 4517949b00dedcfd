/* SPDX-License-Identifier: MIT */
/*
 * perf reads a file's unwind tables through the task's mappings of its read-only data. mote does
 * not record those, as they follow from the mapping of the code and the file's own headers.
 */
#pragma once

#include "core/record/record.h"

typedef void data_map_fn(void *context, const struct record *mapping);

/* Calls @put with each that goes with the MMAP2 @code. False if the host lacks the file. */
bool data_maps_each(const struct record *code, data_map_fn *put, void *context);
