/* SPDX-License-Identifier: MIT */
/*
 * --off-cpu: feeds the wait tracker (core/wait/) from the scheduler's and the interrupts'
 * tracepoints, which are never recorded themselves. Functions report their own errors.
 */
#pragma once

#include "core/recorder/recorder.h"

struct off_cpu_request {
	bool wanted;
	u64 min; /* shorter waits are summed */
};

extern struct off_cpu_request off_cpu_request;

/* For the option. */
int off_cpu_set_min(const char *text);
/* Adds the events. It follows all other options, and the choice of the event to sample. */
int off_cpu_add_events(bool has_command);

/* Writes the waits that are under way, for a window that opens or closes. */
void off_cpu_write_all(void);
/* Events of @cpu are missing from its last, or from @after if that is later, to @until. */
void off_cpu_lose(int cpu, u64 after, u64 until);

extern const struct describer off_cpu_describer;
