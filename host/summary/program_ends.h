/* SPDX-License-Identifier: MIT */
/* The ends of processes through a whole file, summed for each program and status. */
#pragma once

#include "host/summary/evidence.h"

/* Returns whether the sum should have them. */
typedef bool exits_filter_fn(const struct logged_exits *each, void *context);

/* An array of struct logged_exits, by name and then by status. It has the parent of the longest
 * row. */
GArray *program_ends(const struct evidence *evidence, exits_filter_fn *wants, void *context);
