/* SPDX-License-Identifier: MIT */
/*
 * Triggers: an event, or too long a time between two. They watch every sample, ahead of the gate,
 * and fire the window. The command fills in the table.
 */
#pragma once

#include "core/event/event.h"
#include "core/tracepoint/tracepoint.h"

#define MAX_TRIGGERS 8

enum trigger_kind {
	TRIGGER_EVENT,	/* any of its events */
	TRIGGER_PAIR,	/* first, then last: in the same task if that had a first, else in any */
	TRIGGER_CALL,	/* first, then last in the same task */
	TRIGGER_WAKEUP, /* sched_wakeup of a task, then sched_switch to it */
};

struct trigger {
	enum trigger_kind kind;
	const char *name;
	const struct event *first, *last; /* its own events, which lie together in the plan */
	u64 limit;			  /* nanoseconds; 0 for TRIGGER_EVENT */
	/* Of TRIGGER_WAKEUP: the fields that name the task. */
	const struct tracepoint_field *woken, *next;
	u64 newest_start; /* of TRIGGER_PAIR, if it is unmatched */
};

extern struct trigger triggers[MAX_TRIGGERS];
extern unsigned int nr_triggers;

void triggers_watch(const struct record *sample);
