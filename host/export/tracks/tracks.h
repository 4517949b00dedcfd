/* SPDX-License-Identifier: MIT */
/*
 * A recording as spans of time on the tracks of its CPUs and tasks: what the timeline draws and
 * the Perfetto export writes. The filters apply. Names are printable and last as long as the
 * tracks.
 */
#pragma once

#include "host/session/replay.h"

/* A longer recording is refused, with the advice to pick a part of it. */
#define SPANS_MAX 8000000
/* Deeper calls are left out. */
#define SPAN_DEPTH_MAX 128

enum span_style {
	SPAN_TASK, /* on a CPU */
	SPAN_RUNNING,
	SPAN_RUNNABLE,
	SPAN_BLOCKED,
	SPAN_INTERRUPT,
	SPAN_CALL,
	SPAN_FAILED_CALL,
	SPAN_USER,
	SPAN_KERNEL,
	/* The rest are instants. */
	SPAN_EVENT,
	SPAN_MESSAGE,
	SPAN_MARK,
	SPAN_TRIGGER,
	SPAN_LOSS,
	NR_SPAN_STYLES,
};

struct span {
	u64 start, end;
	const char *name;   /* equal names are mostly the same pointer */
	const char *detail; /* or NULL */
	u8 depth;
	u8 style;
};

static inline bool span_is_instant(const struct span *span)
{
	return span->style >= SPAN_EVENT;
}

enum track_kind {
	TRACK_MARKS, /* and triggers */
	TRACK_LOSSES,
	TRACK_MESSAGES,
	TRACK_TASKS, /* of a CPU */
	TRACK_INTERRUPTS,
	TRACK_STATE,
	TRACK_CALLS,
	TRACK_EVENTS,
	TRACK_FUNCTIONS, /* from the function_graph tracer */
	TRACK_STACKS,	 /* from profiling samples */
	NR_TRACK_KINDS,
};

extern const char *const track_names[NR_TRACK_KINDS];

struct track {
	/* Of struct span, by start and then depth; NULL if empty. No two of one depth overlap. */
	GArray *spans;

	/* The rest is for this folder alone. */
	GArray *open; /* of struct span, by depth; one that has no name keeps the last end */
	u64 last;     /* the time up to which the open spans are known to last */
};

/* The tracks of one thing. A CPU's include those of its idle task. */
struct lane {
	enum {
		LANE_RECORDING,
		LANE_CPU,
		LANE_TASK
	} kind;
	u32 id;	 /* the CPU or the tid */
	u32 pid; /* of a task; its tid if that is not known */
	const char *name;
	u64 busy; /* a task's time on a CPU, or failing that in its functions */
	struct track tracks[NR_TRACK_KINDS];
};

struct tracks {
	GPtrArray
		*lanes;	 /* those with spans: the recording's, the CPUs', the tasks' by busy time */
	u64 first, last; /* the times between which all spans lie */
	size_t nr_spans;
	GStringChunk *texts;
};

/* Replays @session. Returns NULL after a message, also if there is nothing to show. */
struct tracks *tracks_read(struct session *session);
void tracks_free(struct tracks *tracks);

typedef struct tracks tracks_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tracks_t, tracks_free)
