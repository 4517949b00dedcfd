/* SPDX-License-Identifier: MIT */
/* What 'mote top' shows of a frame's samples: the functions that took the most CPU time. */
#pragma once

#include "drivers/top/hot_spots.h"
#include "drivers/top/screen.h"

#define FUNCTION_LINES_MAX 100

/* Starts the worker that reads programs' symbols, as worker_start(). */
int hot_functions_start(void);
/* A blank line, the headings, and the first @nr functions of the last @elapsed nanoseconds. */
void print_functions(struct screen *screen, const struct hot_spots *hot, u64 elapsed, u32 nr);
