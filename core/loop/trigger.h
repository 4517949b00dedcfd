/* SPDX-License-Identifier: MIT */
/*
 * Triggers: an event, too long a time between two or in a span, a line of the kernel log, or a
 * reading of the vitals. They watch every record, ahead of the gate. The owner fills in the table,
 * and says what firing does.
 */
#pragma once

#include "core/event/event.h"
#include "core/span/open_spans.h"
#include "core/tracepoint/tracepoint.h"

#define MAX_TRIGGERS 8
/* Delays under way, of all triggers. When tasks collide, the later one is the one that is timed. */
#define MAX_DELAYS 1021

/* A span that is too long gets this much more time to end, so that its whole length is known. */
#define SPAN_GRACE NSEC_PER_SEC

enum trigger_kind {
	TRIGGER_EVENT,	/* any of its events */
	TRIGGER_PAIR,	/* first, then last: in the same task if that had a first, else in any */
	TRIGGER_CALL,	/* first, then last in the same task */
	TRIGGER_NOISE,	/* a latency that timerlat or osnoise has measured */
	TRIGGER_SPAN,	/* an application's span whose name its pattern matches */
	TRIGGER_WAKEUP, /* sched_wakeup of a task, then sched_switch to it */
	TRIGGER_LOG,	/* a line that its pattern matches */
	TRIGGER_VITALS, /* a reading for which its rule has become true */
};

struct vitals;
struct vitals_rule;

struct trigger {
	enum trigger_kind kind;
	const char *name;
	/* Its own events, which lie together in the plan; NULL if it has none. */
	const struct event *first, *last;
	u64 limit; /* nanoseconds, if it has a duration */
	/* Of TRIGGER_WAKEUP: the fields that name the task. */
	const struct tracepoint_field *woken, *next;
	const struct tracepoint_field *latency; /* of TRIGGER_NOISE */
	u64 newest_start;			/* of TRIGGER_PAIR, if it is unmatched */
	const char *pattern;			/* of TRIGGER_LOG and TRIGGER_SPAN: a glob */
	struct vitals_rule *rule;
};

struct delay {
	u64 start; /* 0 if the entry is free */
	u32 key;
	u32 trigger;
};

struct triggers {
	/* @cause is the same for repeats, and @reason has the details. It began @lasted ago. */
	void (*fire)(void *context, const char *cause, const char *reason, u64 lasted);
	void *context;
	unsigned int count;
	struct trigger table[MAX_TRIGGERS];
	struct delay delays[MAX_DELAYS];
	struct open_spans spans;
};

#define for_each_trigger(trigger, triggers)               \
	for (struct trigger *trigger = (triggers)->table; \
	     trigger < (triggers)->table + (triggers)->count; trigger++)

static inline bool trigger_has_duration(const struct trigger *trigger)
{
	return trigger->kind >= TRIGGER_PAIR && trigger->kind <= TRIGGER_WAKEUP;
}

void triggers_watch_sample(struct triggers *triggers, const struct record *sample);
void triggers_watch_log(struct triggers *triggers, const struct record *line);
/* Takes any side-band record. */
void triggers_watch_spans(struct triggers *triggers, const struct record *record);
/* Fires for spans that are @grace past their limit at @now. Returns whether any trigger is on
 * spans. */
bool triggers_watch_open_spans(struct triggers *triggers, u64 now, u64 grace);
/* Returns whether any trigger needs @now as the next call's @before, which is empty at first. */
bool triggers_watch_vitals(struct triggers *triggers, const struct vitals *before,
			   const struct vitals *now);
