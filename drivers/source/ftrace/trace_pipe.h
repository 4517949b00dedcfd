/* SPDX-License-Identifier: MIT */
/*
 * A lane for each CPU of a trace buffer. It reads binary pages, turns their entries into samples of
 * the plan's NOTE_EVENT_FTRACE events, passes over all others, and reports what was overwritten.
 */
#pragma once

#include "core/recorder/recorder.h"
#include "drivers/source/ftrace/instance.h"

/* Returns 0 or a reported error. While its lanes are open, a buffer's tracer cannot be changed. */
int trace_pipe_open(struct loop *loop, struct trace_buffer *buffer);
/* Reports the losses that no page has reported. */
void trace_pipe_finish(struct loop *loop);
void trace_pipe_close(struct trace_buffer *buffer);

/* Makes @event, whose format is loaded, the one for entries of that format. */
void trace_pipe_take_event(struct event *event);
/* Lets the lanes give a storm's entries straight to @recorder. */
void trace_pipe_record_to(struct recorder *recorder);
/* Ends the entries of events that perf has too at @time, from when perf gives them. */
void trace_pipe_hand_over(u64 time);
/* From now on, writes to trace_marker are delivered too. Returns 0 or a reported error. */
int trace_pipe_take_markers(void);
