/* SPDX-License-Identifier: MIT */
/*
 * Names for generated code, from the perf-PID.map that its runtime wrote. In a pid namespace the
 * file has another pid than the recording, and every container has its own perf-1.map. So a map
 * is chosen by its addresses as well as by its name.
 */
#pragma once

#include "host/symbols/space.h"

/* The most maps of other pids that are tried. Those of the lowest pids come first. */
#define JIT_FOREIGN_MAPS_MAX 256

/* The image of all the code that process @pid generates. @local as in struct image. */
struct image *jit_image(u32 pid, bool local);
/* Takes note that the process has such code from @start to @end. */
void jit_add_range(struct image *image, u64 start, u64 end);
/* Whether a map of the process's own pid names anything from @start to @end. */
bool jit_names_range(struct image *image, u64 start, u64 end);

/* Interns @frame with the name of the code at @address. NULL if no map has one. */
const struct frame *jit_describe(struct image *image, u64 address, struct frame frame);
