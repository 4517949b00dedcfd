/* SPDX-License-Identifier: MIT */
/*
 * An application's own spans and counters, out of its marks (core/span/span_line.h). Spans nest
 * within a thread. The filters apply: a span passes if any of it lies in the period, and is not cut
 * to that. Where there is no detail, they are those that the logbook has kept. Names are printable
 * and interned.
 */
#pragma once

#include "host/session/session_replay.h"

/* More spans and values than this are refused, with the advice to pick a part. */
#define APP_SPANS_MAX 20000000
/* What is nested deeper is counted and left out. */
#define APP_SPAN_DEPTH_MAX 64

struct app_span {
	const char *name;
	struct task task;
	u64 start, end;
	u32 weight; /* how many spans it stands for: more than 1 only from the logbook */
	u8 depth;
	bool is_open; /* it was still under way at @end, where its thread or the detail ends */
	bool in_logbook;
};

/* A value that a process gave one of its counters. */
struct app_value {
	const char *name;
	struct task task;
	u64 time;
	double value;
	u32 weight; /* likewise */
	bool in_logbook;
};

struct app_spans {
	GArray *spans;	/* of struct app_span; once finished, by start, the outer one first */
	GArray *values; /* of struct app_value; once finished, by time */
	/* What made no span: */
	u64 stray_ends; /* ends whose begin is not in the recording */
	u64 broken;	/* begins whose end may have been lost */
	u64 too_deep;
	u64 lost; /* lines that the recorder missed, and spans that the logbook left out */
	struct app_span ended; /* by the latest record; it has no name if that ended none */

	/* The rest is for this folder alone. */
	struct session *session;
	GHashTable *threads;
	u64 segment_start, detail_time;
};

/* Replays @session for them. Returns 0 or a reported error; app_spans_free() follows either. */
int app_spans_read(struct app_spans **result, struct session *session);

/* For a replay of one's own: give take() every record, and call finish() after the last. */
struct app_spans *app_spans_new(struct session *session);
int app_spans_take(struct app_spans *spans, const struct record *record);
/* In place of take(): it keeps only what this record has added, so it has no limit. */
void app_spans_follow(struct app_spans *spans, const struct record *record);
void app_spans_finish(struct app_spans *spans);
/* In place of finish(): adds the spans that are still open, the inner ones first, and sorts none.
 */
void app_spans_close(struct app_spans *spans);
void app_spans_free(struct app_spans *spans);

typedef struct app_spans app_spans_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(app_spans_t, app_spans_free)

/* The longest span whose name is or matches @pattern, or NULL. It may be an open one. */
const struct app_span *app_spans_longest(const struct app_spans *spans, const char *pattern);

static inline u64 app_span_length(const struct app_span *span)
{
	return span->end - span->start;
}
