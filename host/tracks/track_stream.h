/* SPDX-License-Identifier: MIT */
/*
 * The spans of tracks.h, given out as they end and not kept, so a recording of any length takes the
 * same memory. Their texts last only for the call.
 */
#pragma once

#include "host/sched/scheduler.h"
#include "host/spans/app_spans.h"
#include "host/tracks/tracks.h"

struct track_sink {
	/* Those of one track and depth come in order, each after the spans within it. */
	void (*span)(void *context, const struct track_group *group, enum track_kind kind,
		     const struct span *span);
	/* An application's span from the logbook. These come in no order, and need not nest. */
	void (*kept_span)(void *context, const struct track_group *group, const struct span *span);
	/* In place of TRACK_COUNTERS. */
	void (*value)(void *context, const struct app_value *value);
	/* These get what passes the filters, and return true to have no span made of it. */
	bool (*occurrence)(void *context, const struct occurrence *occurrence);
	bool (*interval)(void *context, const struct sched_interval *interval);
	/* Each side-band record, after the spans that it ends. */
	void (*record)(void *context, const struct record *record);
	/* Comes last, even after an error. The intervals' tasks last up to here. */
	void (*finish)(void *context);
	void *context;
};

/* Returns 0 or a reported error. */
int tracks_stream(struct session *session, const struct track_sink *sink);
