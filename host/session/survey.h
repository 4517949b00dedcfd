/* SPDX-License-Identifier: MIT */
/* For this folder alone: the first pass over a recording, and what it leaves for the replays. */
#pragma once

#include "host/session/order.h"
#include "host/session/session.h"

struct survey {
	GArray *events, *event_samples;
	GHashTable *fact_lines;	 /* a set of interned "key=value" */
	GHashTable *fact_values; /* key to its last value */
	GHashTable *symbols;	 /* a set of addresses */
	GHashTable *unfinished;	 /* like session->files, for those that still lack pieces */
	u64 file_bytes;
	GPtrArray *formats; /* what the events' tracepoints point into */
	GArray *clocks;	    /* of clock.c's references */
	struct disorder disorder;
	u64 earliest, latest; /* of all records */
	u64 thinning;
	u64 triggers;
	unsigned int open_damage; /* 1 + the index of a moment that waits for its end, or 0 */
	bool warned;
};

/* Fills in @session, of which only the input and the recording are set. */
int survey_run(struct session *session);
void survey_free(struct session *session);
/* Adds a sentence that the user should see. */
void survey_notice(struct session *session, const char *text);

/* Takes a NOTE_FILE with @size bytes of data. */
void files_add_piece(struct session *session, const struct note *note, size_t size);
/* Gives the events their tracepoints, once all files are in. */
void files_parse_formats(struct session *session);

GArray *clocks_new(void);
/* Takes a NOTE_CLOCK. Returns whether the clock has been set since the one before. */
bool clocks_add(GArray *clocks, u64 time, const struct note *note);
void clocks_finish(GArray *clocks);

/* The time of @record, or @before if it has none. */
static inline u64 record_time(const struct record *record, u64 before)
{
	return record->sample.time && record->sample.time != NEVER ? record->sample.time : before;
}
