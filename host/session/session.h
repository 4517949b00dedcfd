/* SPDX-License-Identifier: MIT */
/*
 * A session: one recording, opened for reading. Opening makes a first pass, which gathers all that
 * describes the recording, wherever in the stream it stands. replay.h then gives the records.
 *
 * The session owns all that it points to. Errors are reported here and returned as negative errnos.
 */
#pragma once

#include <glib.h>

#include "core/event/event.h"
#include "core/lib/option.h"

/* The most bytes in all the NOTE_FILEs of a recording. Further files are left out, with a notice.
 */
#define SESSION_FILES_MAX (256 * MIB)

struct totals {
	u64 bytes; /* of the recording's good blocks */
	u64 records;
	u64 samples;
	u64 lost; /* records that the kernel or the sink dropped */
	u64 gaps; /* places where something was lost, even if the count is unknown */
	u64 damaged_bytes;
	u64 unnamed; /* samples that were kept without their task's name or mappings */
	u64 first_time, last_time; /* of the samples; of all records if there are none */
	bool complete;		   /* it ended cleanly */
	bool wrapped; /* its start is gone: overwritten, or sent before the receiver joined */
	bool thinned;
};

/* A line of a NOTE_INFO. Both are printable and interned. */
struct fact {
	const char *key, *value;
};

/* A NOTE_SYMBOL, with printable and interned names. */
struct kernel_symbol {
	u64 address, size;
	const char *name;
	const char *module; /* or NULL */
};

struct session {
	const char *path;
	struct input *input;
	unsigned int recording; /* its index in the input */

	/*
	 * By index, with printable names. layout.tracepoint is set if the format is here. An event
	 * that is not described has a zero attr and a name like "event#3".
	 */
	struct event *events;
	unsigned int nr_events;
	u64 *event_samples; /* by index */

	struct totals totals;
	GArray *facts;		/* of struct fact, in order, without repeats */
	GHashTable *files;	/* name to GByteArray, for each NOTE_FILE that is whole */
	GArray *kernel_symbols; /* of struct kernel_symbol, by address */

	/* The record that a replay is at. */
	u64 time;   /* its own, or that of the record before if it has none */
	u64 offset; /* the sum of the sizes of those before it in the stream */

	/* The rest is for this folder alone. */
	struct survey *survey;
	struct machine *machine;
};

extern const struct option_entry session_options[]; /* --recording, -v */

/* Opens the recording that --recording names, or the newest. @path may be "-", and must last. */
int session_open(struct session **session, const char *path);
/* The same for a subcommand's words, which must be one path. */
int session_open_argument(struct session **session, int argc, char **argv);
/* Takes NULL too. */
void session_close(struct session *session);

/* For g_autoptr(session_t). */
typedef struct session session_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session_t, session_close)

/* The last value of a NOTE_INFO key, or NULL. */
const char *session_fact(const struct session *session, const char *key);
/* A NOTE_FILE's bytes, followed by a NUL that is not counted; at is NULL if there is none. */
struct bytes session_file(const struct session *session, const char *name);
/* The first event of that name, or NULL. */
struct event *session_event(const struct session *session, const char *name);
/* The wall clock at @time in nanoseconds since 1970, or 0 if the recording does not say. */
u64 session_wall_time(const struct session *session, u64 time);

/* Tells standard error of losses, damage and notices, once. session_replay() ends with this. */
void session_warn(struct session *session);
