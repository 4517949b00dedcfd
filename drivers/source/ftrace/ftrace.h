/* SPDX-License-Identifier: MIT */
/*
 * What ftrace_source is asked to do. All of it is set before the sources open. The source runs a
 * function tracer, reads the top-level buffer, or both, and puts back every setting it changes.
 */
#pragma once

#include <string.h>

#include "core/loop/output.h"

#define FTRACE_MAX_FILTERS 32

enum ftrace_filter_kind {
	FILTER_TRACE,
	FILTER_NOTRACE,
	FILTER_GRAPH,
	FILTER_NOGRAPH,
	NR_FILTER_KINDS,
};

struct ftrace_filter {
	enum ftrace_filter_kind kind;
	const char *patterns; /* the kernel's globs, between commas or blanks */
};

/* Moves @list past commas and blanks. Returns the length of the word there: 0 at the end. */
static inline size_t ftrace_next_word(const char **list)
{
	static const char separators[] = ", \t\r\n";

	*list += strspn(*list, separators);
	return strcspn(*list, separators);
}

enum ftrace_tracer {
	TRACER_NONE,
	TRACER_FUNCTION,
	TRACER_GRAPH
};

struct ftrace_request {
	enum ftrace_tracer tracer;
	struct ftrace_filter filters[FTRACE_MAX_FILTERS];
	unsigned int nr_filters;
	u64 buffer_size; /* for each CPU */
	bool inherit;
	bool force; /* take over a tracer that is in use */

	u32 depth, thresh; /* 0 for no limit; thresh is in microseconds */
	bool nosleep_time, noirqs;
	bool call_graph, irq_info;
};

extern struct ftrace_request ftrace_request;

/*
 * Adopts the events that are enabled in the top-level buffer, as by trace_event= on the kernel's
 * command line: what it holds already and all that follows, with times on the plan's clock. With
 * none enabled it does nothing. Its failures are reported, and the run goes on without it.
 */
extern bool ftrace_adopt_boot;
/* Delivers writes to the top-level trace_marker as NOTE_MARK. Its failures are likewise. */
extern bool ftrace_markers;

/* Prints the function tracers' lines, with other events as comments between them. */
extern struct output ftrace_text;

/* Puts back what a killed run left changed. Returns 0 or a reported error. */
int ftrace_reset(void);
