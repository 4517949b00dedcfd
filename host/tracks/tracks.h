/* SPDX-License-Identifier: MIT */
/*
 * A recording as spans of time on the tracks of its CPUs and tasks: what the timeline draws and
 * the Perfetto export writes. The filters apply. Names are printable and last as long as the
 * tracks.
 */
#pragma once

#include "host/session/session_replay.h"

/* A longer recording is refused, with the advice to pick a part of it. */
#define SPANS_MAX 8000000
/* Deeper calls are left out. */
#define SPAN_DEPTH_MAX 128
/* Of each task, the longest. */
#define WAITS_KEPT 10

enum span_style {
	SPAN_TASK, /* on a CPU */
	SPAN_RUNNING,
	SPAN_RUNNABLE,
	SPAN_BLOCKED,
	SPAN_INTERRUPT,
	SPAN_CALL,
	SPAN_FAILED_CALL,
	SPAN_APPLICATION,
	SPAN_COUNTER, /* its detail is the value, as a number for g_ascii_strtod() */
	SPAN_USER,
	SPAN_KERNEL,
	/* The rest are instants. */
	SPAN_EVENT,
	SPAN_MESSAGE,
	SPAN_MARK,
	SPAN_TRIGGER, /* or a crash */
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
	TRACK_MARKS, /* and triggers and crashes */
	TRACK_LOSSES,
	TRACK_MESSAGES,
	TRACK_TASKS, /* of a CPU */
	TRACK_INTERRUPTS,
	TRACK_STATE,
	TRACK_SPANS,	/* the application's own */
	TRACK_COUNTERS, /* of a process, on its main thread: a depth for each, which is no nesting
			 */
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
	u8 kind;
	GArray *open; /* of struct span, by depth; one that has no name keeps the last end */
	u64 last;     /* the time up to which the open spans are known to last */
};

/* The tracks of one thing. A CPU's include those of its idle task. */
struct track_group {
	enum {
		GROUP_RECORDING,
		GROUP_CPU,
		GROUP_TASK
	} kind;
	u32 id;	 /* the CPU or the tid */
	u32 pid; /* of a task; its tid if that is not known */
	const char *name;
	u64 busy; /* a task's time on a CPU, or failing that in its functions */
	struct track tracks[NR_TRACK_KINDS];
	/* A task's times off the CPU, sleep too, in no order. Zeros follow the last. */
	struct period waits[WAITS_KEPT];
};

/* Where one recording lies among the tracks. */
struct track_part {
	struct period times;
	u64 own_first; /* times.first, on its own clock */
	u32 recording; /* its number; 0 if its file has no other */
};

struct tracks {
	GPtrArray
		*groups; /* those with spans: the recording's, the CPUs', the tasks' by busy time */
	u64 first, last; /* the times between which all spans and waits lie */
	u64 first_date, last_date; /* theirs; 0 unless the device knew the date */
	GArray *parts;		   /* of struct track_part, in order; from tracks_read() */
	size_t nr_spans;
	GStringChunk *texts;
};

/*
 * Reads the selected recordings of a subcommand's one path. Times are those of the first; each
 * later one follows as far behind as its dates say. Returns 0 or a reported error, as for nothing
 * to show.
 */
int tracks_read(struct tracks **tracks, int argc, char **argv);
/* How far a recording follows the one before, by the dates of that end and this start, or 0s. */
u64 recordings_distance(u64 last_date, u64 first_date);
/* Reports that @path has nothing to show. */
int tracks_refuse_empty(const char *path);
/* For this folder alone. @nr_spans_before count against SPANS_MAX. */
int tracks_of_session(struct tracks **result, struct session *session, size_t nr_spans_before);
void tracks_sort(struct tracks *tracks);
void tracks_free(struct tracks *tracks);

typedef struct tracks tracks_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tracks_t, tracks_free)
