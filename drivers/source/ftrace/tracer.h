/* SPDX-License-Identifier: MIT */
/* Sets a function tracer up as ftrace_request and the plan say. Errors are reported. */
#pragma once

#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/ftrace/instance.h"

/* The kernel's name for it. */
const char *tracer_name(enum ftrace_tracer tracer);
bool tracer_is_available(const struct trace_buffer *buffer);

/* Gives a prepared buffer its tasks, CPUs, filters and options, and last the tracer. */
int tracer_set_up(struct trace_buffer *buffer);
/* Adds the events that @tracer gives to the plan. */
int tracer_add_events(enum ftrace_tracer tracer, bool with_stacks);
/* Keeps mote's threads out of a system-wide trace, where the kernel can. They must exist by now. */
int tracer_leave_out_mote(struct trace_buffer *buffer);
