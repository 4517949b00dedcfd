/* SPDX-License-Identifier: MIT */
/*
 * A session: one recording, opened for reading. Opening makes a first pass, which gathers all that
 * describes the recording, wherever in the stream it stands. replay.h then gives the records.
 *
 * The session owns all that it points to. Errors are reported here and returned as negative errnos.
 */
#pragma once

#include <glib.h>

#include "arch/arch.h"
#include "core/event/event.h"
#include "core/lib/option.h"
#include "host/input/input.h"
#include "host/symbols/kernel.h"

/* The most bytes in all the NOTE_FILEs of a recording. Further ones are left out, with a notice. */
#define SESSION_FILES_MAX (256 * MIB)
/* Likewise for distinct facts, and for the moments that are listed; all of them are counted. */
#define SESSION_FACTS_MAX   4096
#define SESSION_MOMENTS_MAX 100000

struct totals {
	u64 bytes; /* of the recording's good blocks */
	u64 records;
	u64 samples;
	u64 lost; /* records that the kernel or the sink dropped */
	u64 gaps; /* places where something was lost, even if the count is unknown */
	u64 damaged_bytes;
	u64 unnamed; /* samples that were kept without their task's name or mappings */
	u64 throttles, kernel_messages, moments;
	u64 first_time, last_time; /* of the samples; of all records if there are none */
	bool complete;		   /* it ended cleanly */
	bool wrapped; /* its start is gone: overwritten, or sent before the receiver joined */
	bool thinned;
};

/* A line of a NOTE_INFO. Both are printable and interned. */
struct fact {
	const char *key, *value;
};

enum moment_kind {
	MOMENT_LOSS,	  /* records that the kernel dropped */
	MOMENT_SINK_LOSS, /* samples that the sink was too slow for */
	MOMENT_SIDE_BAND_LOSS,
	MOMENT_DAMAGE,
	MOMENT_UNNAMED,
	MOMENT_THINNING,
	MOMENT_CLOCK_SET,
	MOMENT_TRIGGER,
	MOMENT_MARK,
	MOMENT_KMSG,
};

/* Something that the user should hear of at its place in time. */
struct moment {
	enum moment_kind kind;
	u64 time;
	u64 until; /* of damage: the time of the next good record, or 0 */
	u64 value; /* a count, 0 if unknown; or the factor, date, writer's pid or log level */
	const char *text; /* printable and interned, or NULL */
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
	GArray *moments;	/* of struct moment, by time; of kernel messages, only the errors */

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
/* The same for the recording of that @number, whatever --recording says. */
int session_open_number(struct session **session, const char *path, u32 number);
/* Opens recording @index of @input, which it takes over even if it fails. */
int session_from_input(struct session **result, struct input *input, unsigned int index);
/* session_open() for a subcommand's words, which must be one path. */
int session_open_argument(struct session **session, int argc, char **argv);
/* Takes NULL too. */
void session_close(struct session *session);

/* For g_autoptr(session_t). */
typedef struct session session_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session_t, session_close)

/* The last value of a NOTE_INFO key, or NULL. */
const char *session_fact(const struct session *session, const char *key);
/* The ABI of the device's kernel, or NULL. */
const struct arch_abi *session_kernel(const struct session *session);
/* A NOTE_FILE's bytes, followed by a NUL that is not counted; at is NULL if there is none. */
struct bytes session_file(const struct session *session, const char *name);
/* The first event of that name, or NULL. */
struct event *session_event(const struct session *session, const char *name);
/* Whether any sample has any of the fields in these PERF_SAMPLE_ @bits. */
bool session_has_field(const struct session *session, u32 bits);
/* The wall clock at @time in nanoseconds since 1970, or 0 if the recording does not say. */
u64 session_wall_time(const struct session *session, u64 time);

/* Tells standard error of losses, damage and notices, once. session_replay() ends with this. */
void session_warn(struct session *session);
