/* SPDX-License-Identifier: MIT */
/* What 'mote top' shows of two readings of the vitals, the one @before and the one of @now. */
#pragma once

#include "core/vitals/vitals.h"
#include "drivers/top/screen.h"

/* Three lines: load, CPU time and memory. */
void print_system(struct screen *screen, const struct vitals *before, const struct vitals *now);
/* A blank line, the headings, and the first @nr processes by CPU time or by RSS. */
void print_processes(struct screen *screen, const struct vitals *before, const struct vitals *now,
		     bool by_memory, u32 nr);
