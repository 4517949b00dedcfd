/* SPDX-License-Identifier: MIT */
/*
 * A lane for each CPU of a trace buffer. It reads binary pages, turns their entries into samples of
 * the plan's NOTE_EVENT_FTRACE events, passes over all others, and reports what was overwritten.
 */
#pragma once

#include "core/event/event.h"
#include "drivers/source/ftrace/buffer.h"

/* Returns 0 or a reported error. While its lanes are open, a buffer's tracer cannot be changed. */
int lanes_open(struct buffer *buffer);
/* Reports the losses that no page has told of. */
void lanes_finish(void);
void lanes_close(struct buffer *buffer);

/* Makes @event, whose format is loaded, the one for entries of that format. */
void lanes_take_event(struct event *event);
/* Ends the entries of events that perf has too at @time, from when perf gives them. */
void lanes_hand_over(u64 time);
/* From now on, writes to trace_marker are delivered too. Returns 0 or a reported error. */
int lanes_take_markers(void);
