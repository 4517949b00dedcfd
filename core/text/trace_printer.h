/* SPDX-License-Identifier: MIT */
/*
 * The lines of 'trace', live on the device and from a recording on the host: system calls, each
 * joined from its entry and its exit, among all other events.
 */
#pragma once

#include "core/lib/option.h"
#include "core/text/syscall_table.h"

/* A thread's open call lies in one set of this many slots. A full set gives up its oldest call. */
#define OPEN_CALL_WAYS 8

struct trace_settings {
	u64 duration;	/* only calls that took longer */
	u64 max_events; /* lines of calls and events; 0 for no limit */
	bool failure;	/* only calls that failed */
	bool summary, with_summary;
	bool full_time;
};

/* The NOTE_INFO key that holds one of the device's options, such as "duration=1500ns". */
#define TRACE_OPTION_INFO "trace_option"

/* The entries of an option table that fill in a static struct trace_settings. */
/* clang-format off */
#define TRACE_OPTIONS(settings)                                                                 \
	OPTION(FLAG, "", "failure", "", &(settings).failure, "show only calls that failed"),    \
	OPTION(MSEC, "", "duration", "MS", &(settings).duration, "show only slower calls"),     \
	OPTION(FLAG, "s", "summary", "", &(settings).summary, "show only a table of calls"),    \
	OPTION(FLAG, "S", "with-summary", "", &(settings).with_summary,                         \
	       "end with a table of calls"),                                                    \
	OPTION(FLAG, "T", "time", "", &(settings).full_time, "show the clock's own times"),     \
	OPTION(NUMBER, "", "max-events", "N", &(settings).max_events, "stop after N lines")
/* clang-format on */

struct trace {
	/* The caller sets these, and zeroes the rest. @calls is initialised and attached. */
	struct printer *printer;
	struct trace_settings settings;
	struct calls *calls;
	struct open_call *open; /* zeroed */
	u32 nr_open;		/* a multiple of OPEN_CALL_WAYS */
	bool silent;		/* it only counts */

	struct open_call *held; /* its line waits, in case its exit comes next */
	u64 held_again;		/* since when, if that line continues an earlier one; else 0 */
	u64 origin;
	u64 last_loss; /* a call from before it may have ended unseen */
	u64 nr_lines;
	u64 nr_forgotten; /* calls that a full set gave up */
	bool has_origin;
};

/* Takes a sample that has passed the gate. Samples and side-band come in time order. */
void trace_sample(struct trace *trace, const struct event *event, const struct record *sample);
void trace_sideband(struct trace *trace, const struct record *record);
/* Takes a sample that a filter has refused, so that its thread's call is not left open. */
void trace_skip(struct trace *trace, const struct event *event, const struct record *sample);
bool trace_is_in_call(const struct trace *trace, u32 tid);

/* Prints the call that waits for its exit, if there is one, as interrupted. */
void trace_interrupt(struct trace *trace);
/* Prints what is left, and the summary if it was asked for. It does not flush. */
void trace_finish(struct trace *trace);

/* Whether --max-events lines are out. Nothing more is printed then. */
static inline bool trace_is_full(const struct trace *trace)
{
	return trace->settings.max_events && trace->nr_lines >= trace->settings.max_events;
}
