/* SPDX-License-Identifier: MIT */
/* The kernel's timerlat and osnoise tracers, for a trigger. Functions report their own errors. */
#pragma once

#include "core/tracepoint/tracepoint.h"
#include "drivers/source/ftrace/instance.h"

/* The one that is wanted, or NULL. */
extern const char *noise_tracer;

/* Asks for the tracer @name, and adds its events. @latency is in the first, in nanoseconds. */
int noise_add_events(const char *name, const struct tracepoint_field **latency);
/* Makes the instance of @buffer, whose journal is claimed, and starts the tracer's threads. */
int noise_set_up(struct trace_buffer *buffer);
