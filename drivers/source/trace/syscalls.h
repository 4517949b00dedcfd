/* SPDX-License-Identifier: MIT */
/* What 'mote trace' adds to the plan and to the loop. Errors are reported. */
#pragma once

#include "core/pipe/output.h"
#include "core/text/trace.h"

/* The running kernel's calls, for calls_select(). */
struct calls *kernel_calls(void);

/* Adds the two events of system calls, with a filter for the selected ones. */
int syscalls_add_events(void);
/* The argument names of @call from tracefs, as a signature, or NULL if the kernel has none. */
const char *syscall_signature(const struct call *call);

/* For syscall_source, when recording: keeps each segment's signatures in it. */
void signatures_forget(void);
void signatures_emit(const struct call *call);

/* Prints lines, live. */
extern const struct output trace_output;
/* Says that this run is 'mote trace', which keeps itself out of what it shows. */
void trace_activate(void);

/*
 * Finds the processes that read mote's standard output, through pipes and pseudo-terminals, and
 * those that read theirs. Tracing them would make each line the cause of more.
 */
void readers_find(void);
bool is_reader(u32 pid);
