/* SPDX-License-Identifier: MIT */
/*
 * The lines of 'trace', live on the device and from a recording on the host: system calls, each
 * joined from its entry and its exit, among all other events. They go out through lines.h.
 */
#pragma once

#include "core/lib/option.h"
#include "core/text/calls.h"

/* A thread's open call lies in one set of this many slots. A full set gives up its oldest call. */
#define OPEN_CALL_WAYS 8

/* The column of the frames of a stack. */
#define STACK_INDENT 28

struct trace_settings {
	u64 duration;	/* only calls that took longer */
	u64 max_events; /* lines of calls and events; 0 for no limit */
	bool failure;	/* only calls that failed */
	bool summary, with_summary;
	bool full_time;
};

/* The NOTE_INFO key that holds one of the device's options, such as "duration=1500ns". */
#define TRACE_OPTION_FACT "trace_option"

extern struct trace_settings trace_settings;
extern const struct option_entry trace_options[]; /* all of the above */

struct trace {
	/* The caller sets these, and zeroes the rest. @calls is initialised and attached. */
	struct calls *calls;
	struct open_call *open; /* zeroed */
	u32 nr_open;		/* a multiple of OPEN_CALL_WAYS */
	/* The name of a task, or NULL. */
	const char *(*task_name)(u32 pid, u32 tid);
	/* What call_signature() made for a call, or NULL. */
	const char *(*signature)(const struct call *call);
	/* Optional: prints lines for the stack of the sample that is being put. */
	void (*print_stack)(const struct record *sample);
	bool silent; /* it only counts */

	struct open_call *held; /* its line waits, in case its exit comes next */
	u64 origin;
	u64 last_loss; /* a call from before it may have ended unseen */
	u64 nr_lines;
	u64 nr_forgotten; /* calls that a full set gave up */
	bool has_origin;
};

/* Takes a sample that has passed the gate. Samples and side-band come in time order. */
void trace_sample(struct trace *trace, const struct event *event, const struct record *sample);
void trace_sideband(struct trace *trace, const struct record *record);

/* Prints the call that waits for its exit, if there is one, as interrupted. */
void trace_interrupt(struct trace *trace);
/* Prints what is left, and the summary if it was asked for. It does not flush. */
void trace_finish(struct trace *trace);

/* Whether --max-events lines are out. Nothing more is printed then. */
static inline bool trace_is_full(const struct trace *trace)
{
	return trace_settings.max_events && trace->nr_lines >= trace_settings.max_events;
}
