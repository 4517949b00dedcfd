/* SPDX-License-Identifier: MIT */
/*
 * Events of perf_event_open: how they get into the plan, where perf_source finds them.
 * Every function reports its own errors, unless it says otherwise.
 */
#pragma once

#include "core/event/event.h"

/* Adds the events of @list, which is in the syntax of -e, at the end of the plan. */
int perf_add_events(const char *list);
/* Adds cycles where the PMU can sample them, else cpu-clock, and says which. */
int perf_add_default_event(void);
/* Gives @filter, which must last, to the events that the last perf_add_events() added. */
int perf_set_filter(const char *filter);

/*
 * Whether the events of @list can be sampled: 0, or the kernel's negative errno, or another error
 * if the names are unknown. It is silent, and leaves the plan as it was.
 */
int perf_probe(const char *list);

/* As a frequency: the highest that the kernel allows. */
#define FREQUENCY_MAX UINT32_MAX

/* What the options ask of every event that has not decided the matter itself. */
struct sampling {
	u64 period;
	u32 frequency;
	u32 buffer_size; /* bytes per CPU; 0 for the default */
	u32 max_stack;	 /* frames; 0 for the kernel's limit */
	bool no_inherit;
	bool full_stacks; /* copies of stacks are not scrubbed */
	bool switch_events, namespaces, all_cgroups, text_poke;
	/* Only the sample fields: sample_type, and the masks and sizes that go with its bits. */
	struct perf_event_attr fields;
};

extern struct sampling sampling;

/* What -g means: fp, or dwarf where only that gives user frames. */
const char *perf_default_call_graph(void);
/* Gives @attr the fields of --call-graph @mode: fp, dwarf[,BYTES][,full], lbr or no. */
int perf_set_call_graph(struct perf_event_attr *attr, const char *mode);
/* Gives @attr a branch stack, filtered by the @kinds of -j, with commas between. */
int perf_set_branches(struct perf_event_attr *attr, const char *kinds);
/* Adds to @mask the registers that have these @names, with commas between; NULL for all. */
int perf_set_registers(u64 *mask, const char *names);
