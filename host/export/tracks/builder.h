/* SPDX-License-Identifier: MIT */
/* What the files of this folder share while they turn records into spans. */
#pragma once

#include "core/ftrace/entry.h"
#include "core/text/calls.h"
#include "host/export/tracks/tracks.h"

#define SPAN_TEXT_MAX 512

/* A lane while it is built. */
struct live_lane {
	struct lane lane;
	struct live_lane *running; /* a CPU's task; the CPU itself stands for its idle task */
	struct live_lane *cpu;	   /* where a task was last switched in, if that is known */
	struct open_call call;
};

struct builder {
	struct session *session;
	struct tracks *tracks;
	struct live_lane *recording;
	GHashTable *cpus, *tasks; /* by number */
	u64 from, to;		  /* --time */

	const struct event *switches; /* sched:sched_switch, if it has samples */
	const struct event *profile;  /* the event whose stacks are drawn */
	bool scheduled;		      /* switches say what runs where, so samples need not */
	bool in_step; /* the last switch was away from the task that was known to run there */
	struct ftrace_reader ftrace;
	struct calls calls;
};

/* These make the lane if it is new. lane_of_cpu() gives NULL for UNKNOWN_ID. */
struct live_lane *lane_of_cpu(struct builder *builder, u32 cpu);
struct live_lane *lane_of_task(struct builder *builder, const struct task *task, u32 cpu);

/* A lasting copy of @text. */
const char *keep_text(struct builder *builder, const struct buf *text);

/* Adds a span that has ended, cut to --time. */
void track_add(struct builder *builder, struct track *track, struct span span);
/* Opens a span. Those open at its depth or below have ended unseen, at track->last. */
void track_open(struct builder *builder, struct track *track, struct span span);
/* Ends the span at @depth at @time, and any below at track->last. Returns whether one was open. */
bool track_close(struct builder *builder, struct track *track, unsigned int depth, u64 time);
/* The open span at @depth, or NULL. */
struct span *track_top(const struct track *track, unsigned int depth);
/* Ends all that is open at @time. */
void track_close_all(struct builder *builder, struct track *track, u64 time);

/* Each of these returns true if it has made all of the hit that there is to show. */
bool take_scheduling(struct builder *builder, const struct hit *hit);
bool take_interrupt(struct builder *builder, const struct hit *hit);
bool take_call(struct builder *builder, const struct hit *hit);
bool take_function(struct builder *builder, const struct hit *hit);
bool take_stack(struct builder *builder, const struct hit *hit);
void take_switch_record(struct builder *builder, const struct record *record);
/* A task's events end before its last switch, so that makes no SWITCH record. */
void take_last_switch(struct builder *builder, struct live_lane *task, u64 time);

/* A field of a hit's payload. */
static inline const struct tracepoint_field *hit_field(const struct hit *hit, const char *name)
{
	return tracepoint_field(hit->event->layout.tracepoint, name);
}

static inline u64 hit_number(const struct hit *hit, const char *name)
{
	return tracepoint_number(hit_field(hit, name), hit->sample->raw);
}
