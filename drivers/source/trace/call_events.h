/* SPDX-License-Identifier: MIT */
/* What 'mote trace' adds to the plan and to the loop. Errors are reported. */
#pragma once

#include "core/recorder/recorder.h"
#include "core/text/trace_printer.h"

/* The running kernel's calls, for calls_select(). */
struct calls *kernel_calls(void);

/* Adds the two events of system calls, with a filter for the selected ones. */
int syscalls_add_events(void);
/* A format has the name of the function behind a call, which is not always the call's. */
const char *syscall_function(const char *name);
/* The argument names of @call from tracefs, as a signature, or NULL if the kernel has none. */
const char *syscall_signature(const struct call *call);

/* Emits that, unless the segment has it. */
void signature_describe(struct recorder *recorder, const struct call *call);

/* Prints lines, live. */
extern struct output trace_output;
/* Says that this run is 'mote trace', which keeps itself out of what it shows. */
void trace_activate(void);
/* Whether all that it will show is the table of calls. */
bool trace_only_counts(void);

/* Whether the call that the thread of @sample is in may be among those shown. */
bool trace_shows_call_of(const struct record *sample);
/* Asks argument_source for paths and socket addresses. */
extern bool arguments_wanted;

extern const struct option_entry trace_options[]; /* TRACE_OPTIONS() */

/*
 * Finds the processes that read mote's standard output, through pipes and pseudo-terminals, and
 * those that read theirs. Tracing them would make each line the cause of more.
 */
void readers_find(void);
bool is_reader(u32 pid);
