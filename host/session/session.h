/* SPDX-License-Identifier: MIT */
/*
 * A session: one recording, opened for reading. Opening makes a first pass, which gathers all that
 * describes the recording, wherever in the stream it stands. session_replay.h then gives the
 * records.
 *
 * The session owns all that it points to. Errors are reported here and returned as negative errnos.
 */
#pragma once

#include <glib.h>

#include "arch/arch.h"
#include "core/event/event.h"
#include "core/text/annotation.h"
#include "host/session/tier_merge.h"
#include "host/symbols/kernel_frames.h"

/*
 * The most bytes in all the NOTE_FILEs of a recording. Further ones are left out, with a warning.
 */
#define SESSION_FILES_MAX (256 * MIB)
/* Likewise for distinct info lines, and for the annotations that are listed; all of them are
 * counted. */
#define SESSION_INFO_MAX	4096
#define SESSION_ANNOTATIONS_MAX 100000

struct totals {
	u64 bytes; /* of the recording's good blocks */
	u64 records;
	u64 samples;
	u64 logbook_samples; /* those of them that are from the logbook, for want of detail */
	u64 lost;	     /* records that the kernel or the sink dropped */
	u64 gaps;	     /* places where something was lost, even if the count is unknown */
	u64 damaged_bytes;
	u64 unnamed; /* samples that were kept without their task's name or mappings */
	u64 throttles, kernel_messages, annotations;
	u64 span_lines; /* marks that make spans and counters, which are not among the annotations
			 */
	u64 first_time, last_time; /* of the samples; of all records if there are none */
	bool complete;		   /* it ended cleanly */
	bool wrapped; /* its start is gone: overwritten, or sent before the receiver joined */
	bool thinned;
};

/* A line of a NOTE_INFO. Both are printable and interned. */
struct info_line {
	const char *key, *value;
};

/* A NOTE_TRIGGER. */
struct firing {
	u64 time;
	struct period window;
	const char *reason; /* printable and interned */
	const char *task;   /* the name of the one that was late, or NULL */
};

struct session {
	const char *path;
	char *name; /* for warnings: the path, and the recording's number if several are read */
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
	struct period extent; /* of all records */
	struct period period; /* the times that --since, --until and --incident ask for */
	struct reach reach;
	GArray *firings;	/* of struct firing, by time */
	GArray *info;		/* of struct info_line, in order, without repeats */
	GHashTable *files;	/* name to GByteArray, for each NOTE_FILE that is whole */
	GArray *kernel_symbols; /* of struct kernel_symbol, by address */
	/* Of struct annotation, by time; of kernel messages, only the errors. */
	GArray *annotations;

	/* The record that a replay is at. */
	u64 time;   /* its own, or that of the record before if it has none */
	u64 offset; /* the sum of the sizes of those before it in the stream */
	u64 thinning;
	bool in_logbook, is_repeat;

	/* The rest is for this folder alone. */
	unsigned int holds;
	struct first_pass *first_pass;
	struct machine *machine,
		*logbook_machine; /* they change places for a record of the logbook */
};

/*
 * For a view that needs only side-band records, and so can do without a replay. It is given them
 * during the first pass, about in time order, repeats too. Of the session, only the record that it
 * is at is known then.
 */
struct watcher {
	void (*record)(void *context, struct session *session, const struct record *record);
	void *context;
};

/*
 * Opens recording @index of @input, and holds on to that. @watcher may be NULL. selection.h opens
 * what the user asks.
 */
int session_from_input(struct session **result, struct input *input, unsigned int index,
		       const struct watcher *watcher);
/* Makes it last until one more session_close(). */
struct session *session_hold(struct session *session);
void session_name_by_number(struct session *session);
/* Takes NULL too. */
void session_close(struct session *session);

/* For g_autoptr(session_t). */
typedef struct session session_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(session_t, session_close)

static inline const struct input_recording *session_recording(const struct session *session)
{
	return &session->input->recordings[session->recording];
}

/* The last value of a NOTE_INFO key, or NULL. */
const char *session_info(const struct session *session, const char *key);
/* The ABI of the device's kernel, or NULL. */
const struct arch_abi *session_kernel(const struct session *session);
/* A NOTE_FILE's bytes, followed by a NUL that is not counted; at is NULL if there is none. */
struct bytes session_file(const struct session *session, const char *name);
/* The first event of that name, or NULL. */
struct event *session_event(const struct session *session, const char *name);
/* Whether the recording has samples of an event of that name. */
bool session_has_samples(const struct session *session, const char *name);
/* Whether any sample has any of the fields in these PERF_SAMPLE_ @bits. */
bool session_has_field(const struct session *session, u32 bits);
/* The wall clock at @time in nanoseconds since 1970, or 0 if the recording does not say. */
u64 session_wall_time(const struct session *session, u64 time);
/* The earliest time whose date is no earlier than @date. The recording must have dates. */
u64 session_time_of_date(const struct session *session, u64 date);
/* Whether it has dates, and they are not those of a clock that was never set. */
bool session_is_dated(const struct session *session);

/* Tells standard error of losses, damage and warnings, once. session_replay() ends with this. */
void session_warn(struct session *session);
