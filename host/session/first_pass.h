/* SPDX-License-Identifier: MIT */
/* For this folder alone: the first pass over a recording, and what it leaves for the replays. */
#pragma once

#include "host/session/session.h"
#include "host/session/time_order.h"

struct first_pass {
	const struct watcher *watcher;
	GArray *events, *event_samples;
	GHashTable *info_lines;	 /* a set of interned "key=value" */
	GHashTable *info_values; /* key to its last value */
	GHashTable *names;	 /* of tasks, by tid */
	GHashTable *symbols;	 /* a set of addresses */
	GHashTable *unfinished;	 /* like session->files, for those that still lack pieces */
	GHashTable *deferred_chains;
	u64 file_bytes;
	GPtrArray *formats; /* what the events' tracepoints point into */
	GArray *clocks;	    /* of dates.c's references */
	struct disorder disorder;
	struct period sampled;
	u64 thinning;
	unsigned int open_damage; /* 1 + the index of an annotation that waits for its end, or 0 */
	bool damage_is_in_logbook;
	bool warned, has_said_tiers;
};

/* Fills in @session, of which only the input and the recording are set. */
int first_pass_run(struct session *session, const struct watcher *watcher);
void first_pass_free(struct session *session);

static inline void session_move_to(struct session *session, const struct place *place)
{
	session->time = place->time;
	session->offset = place->offset;
	session->thinning = place->thinning;
	session->in_logbook = place->in_logbook;
	session->is_repeat = place->is_repeat;
}

/* Adds a sentence that the user should see. */
void session_add_warning(struct session *session, const char *text);

/* The event of that @index, made blank if it is new; NULL past EVENTS_MAX. */
struct event *session_event_at(struct session *session, u64 index);
/* These take a NOTE_EVENT, NOTE_INFO or NOTE_SYMBOL with @size bytes of data. */
void session_events_add(struct session *session, const struct note *note, size_t size);
void session_info_add_lines(struct session *session, const char *text, size_t size);
void session_symbols_add(struct session *session, const struct note *note, size_t size);
/* Names the events that were never described. */
void session_events_finish(struct session *session);

/* Takes a NOTE_FILE with @size bytes of data. */
void files_add_piece(struct session *session, const struct note *note, size_t size);
/* Gives the events their tracepoints, once all files are in. */
void files_parse_formats(struct session *session);

GArray *clocks_new(void);
/* Takes a NOTE_CLOCK. Returns whether the clock has been set since the one before. */
bool clocks_add(GArray *clocks, u64 time, const struct note *note);
void clocks_finish(GArray *clocks);
/* Moves all dates so that @time has that @date. */
void clocks_redate(struct session *session, u64 time, u64 date);

/* Tells standard error, once, from which tiers the chosen period was read, if there are two. */
void session_say_tiers(struct session *session);
