/* SPDX-License-Identifier: MIT */
/* What the function tracers' samples say, read through their formats. */
#pragma once

#include "core/event/event.h"
#include "core/tracepoint/tracepoint.h"

/* The NOTE_INFO key that says how the tracer was set up, and words that may be in its value. */
#define FTRACE_INFO	    "ftrace"
#define FTRACE_IRQ_INFO	    "irq-info"
#define FTRACE_NOSLEEP_TIME "nosleep-time"

/* In a stack, newer kernels put this in place of an address in one of ftrace's trampolines. */
#define FTRACE_TRAMPOLINE_MARKER INT32_MAX
#define FTRACE_TRAMPOLINE_NAME	 "ftrace_trampoline"

enum ftrace_kind {
	FTRACE_ENTRY, /* of function_graph */
	FTRACE_EXIT,
	FTRACE_CALL,  /* of function */
	FTRACE_STACK, /* the callers of the call before it on the same CPU */
	NR_FTRACE_KINDS,
};

/* The name of each kind's event, such as "ftrace:funcgraph_entry". */
extern const char *const ftrace_event_names[NR_FTRACE_KINDS];

/* What a kind does not have is zero. */
struct ftrace_entry {
	enum ftrace_kind kind;
	u8 flags, preempt_count;
	u32 depth;
	u64 function;
	u64 parent;
	u64 duration; /* without the time asleep, if sleep-time is off */
	u32 nr_callers;
	struct bytes callers; /* points into the sample */
};

#define FTRACE_READER_FIELDS 9

/* Remembers where the fields are. It starts out zeroed, and serves the events of one recording. */
struct ftrace_reader {
	const struct event *events[NR_FTRACE_KINDS];
	const struct tracepoint_field *fields[NR_FTRACE_KINDS][FTRACE_READER_FIELDS];
};

/* Returns false if @event, which may be NULL, is not a function tracer's or lacks its format. */
bool ftrace_read(struct ftrace_reader *reader, const struct event *event,
		 const struct sample *sample, struct ftrace_entry *entry);

/* The return address at @index, which is below nr_callers; the innermost is first. */
u64 ftrace_caller(const struct ftrace_entry *entry, unsigned int index);
