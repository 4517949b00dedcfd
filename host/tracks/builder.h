/* SPDX-License-Identifier: MIT */
/* What the files of this folder share while they turn records into spans. */
#pragma once

#include "core/ftrace/entry.h"
#include "core/text/syscall_table.h"
#include "host/tracepoints/tracepoint_samples.h"
#include "host/tracks/track_stream.h"

#define SPAN_TEXT_MAX 512

/* A group while it is built. */
struct live_group {
	struct track_group group;
	u64 last_seen; /* the time of a task's last sample or interval */
	u64 losses;    /* the builder's count at its last sample */
	bool has_ended;
	struct period wait; /* the one that may still go on, or zeros */
	struct open_call call;
};

struct builder {
	struct session *session;
	struct tracks *tracks;
	struct live_group *recording;
	GHashTable *cpus, *tasks; /* by number */
	u64 from, to;		  /* --time */
	size_t nr_spans_before;
	u64 losses; /* places so far where records are missing */

	struct scheduler sched;
	const struct event *profile; /* the event whose stacks are drawn */
	bool scheduled;		     /* switches say what runs where, so samples need not */
	struct ftrace_reader ftrace;
	struct calls calls;
	struct app_spans *application;
	bool has_many_counters;

	const struct track_sink *sink; /* or NULL, to keep the spans */
	GHashTable *texts;	       /* with a sink, the set of those that keep_text() gave */
	size_t nr_texts_spared;
};

void group_init(struct live_group *live, int kind, u32 id);
/* These make the group if it is new. group_of_cpu() gives NULL for UNKNOWN_ID. */
struct live_group *group_of_cpu(struct builder *builder, u32 cpu);
struct live_group *group_of_task(struct builder *builder, const struct task *task, u32 cpu);

/* A copy of @text that lasts as long as the tracks; with a sink, while a span with it is open. */
const char *keep_text(struct builder *builder, const struct buf *text);

/* Adds a span that has ended, cut to --time. */
void track_add(struct builder *builder, struct track *track, struct span span);
/* Opens a span. Those open at its depth or below have ended unseen, at track->last. */
void track_open(struct builder *builder, struct track *track, struct span span);
/* Opens a span where the one at its depth ends, and leaves the other depths alone. */
void track_replace(struct builder *builder, struct track *track, struct span span);
/* Ends the span at @depth at @time, and any below at track->last. Returns whether one was open. */
bool track_close(struct builder *builder, struct track *track, unsigned int depth, u64 time);
/* The open span at @depth, or NULL. */
struct span *track_top(const struct track *track, unsigned int depth);
/* Ends all that is open at @time. */
void track_close_all(struct builder *builder, struct track *track, u64 time);

/* Each of these returns true if it has made all of the occurrence that there is to show. */
bool take_interrupt(struct builder *builder, const struct occurrence *occurrence);
bool take_call(struct builder *builder, const struct occurrence *occurrence);
bool take_function(struct builder *builder, const struct occurrence *occurrence);
bool take_stack(struct builder *builder, const struct occurrence *occurrence);

/* Puts the path or address of a NOTE_ARGUMENT into its call's detail. */
void take_argument(struct builder *builder, const struct record *note);
/* A call ends at its exit even if the filters refuse that, as on another CPU or after an exec. */
void take_unwanted_exit(struct builder *builder, const struct occurrence *occurrence);

/* Puts the finished builder->application on its tracks. */
void add_application(struct builder *builder);

GHashTable *text_set_new(void);
/* With a sink, between records: gives it the application's spans, and frees what is out. */
void stream_catch_up(struct builder *builder);

/* The interval callback of a sched_observer whose context is the builder. */
void take_interval(void *context, const struct sched_interval *interval);
/* Puts the task's latest wait among its longest, if it is one of them. */
void finish_wait(struct live_group *task);
/* Gives the tasks' groups the names and ends that the scheduler knows. */
void finish_scheduling(struct builder *builder);
