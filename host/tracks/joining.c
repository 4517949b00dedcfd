// SPDX-License-Identifier: MIT
/* The tracks of several recordings, one after the other on one axis. */
#include "core/lib/message.h"
#include "host/tracks/tracks.h"

/* Between recordings whose dates do not say how far apart they are. */
#define UNKNOWN_DISTANCE NSEC_PER_SEC

/* Tasks are never the same: each boot counts its own. */
static struct track_group *same_group(const struct tracks *tracks, const struct track_group *wanted)
{
	for (guint i = 0; wanted->kind != GROUP_TASK && i < tracks->groups->len; i++) {
		struct track_group *group = tracks->groups->pdata[i];

		if (group->kind == wanted->kind && group->id == wanted->id)
			return group;
	}
	return NULL;
}

static void move_spans(struct tracks *tracks, struct track *to, const struct track *from, u64 shift)
{
	for (guint i = 0; from->spans && i < from->spans->len; i++) {
		struct span span = g_array_index(from->spans, struct span, i);

		span.start += shift;
		span.end += shift;
		span.name = g_string_chunk_insert_const(tracks->texts, span.name);
		if (span.detail)
			span.detail = g_string_chunk_insert_const(tracks->texts, span.detail);
		to->spans = to->spans ?: g_array_new(false, false, sizeof(span));
		g_array_append_val(to->spans, span);
	}
}

u64 recordings_distance(u64 last_date, u64 first_date)
{
	return last_date && first_date >= last_date ? first_date - last_date : UNKNOWN_DISTANCE;
}

static void append(struct tracks *tracks, const struct tracks *later)
{
	u64 shift = tracks->last + recordings_distance(tracks->last_date, later->first_date) -
		    later->first;

	for (guint i = 0; i < later->groups->len; i++) {
		const struct track_group *from = later->groups->pdata[i];
		struct track_group *to = same_group(tracks, from);

		if (!to) {
			to = g_new(struct track_group, 1);
			*to = (struct track_group){ from->kind, from->id, from->pid, from->name };
			g_ptr_array_add(tracks->groups, to);
		}
		to->busy += from->busy;
		for (int wait = 0; wait < WAITS_KEPT; wait++)
			if (from->waits[wait].last)
				to->waits[wait] = (struct period){ from->waits[wait].first + shift,
								   from->waits[wait].last + shift };
		for (int kind = 0; kind < NR_TRACK_KINDS; kind++)
			move_spans(tracks, &to->tracks[kind], &from->tracks[kind], shift);
	}
	tracks->last = later->last + shift;
	tracks->last_date = later->last_date;
	tracks->nr_spans += later->nr_spans;
	tracks_sort(tracks);
}

static int add_session(void *context, struct session *session)
{
	struct tracks **all = context;
	g_autoptr(tracks_t) tracks = NULL;
	int error = tracks_of_session(&tracks, session, *all ? (*all)->nr_spans : 0);
	struct track_part part = {};
	u64 length;

	if (error || !tracks->nr_spans)
		return error;
	length = tracks->last - tracks->first;
	part.own_first = tracks->first;
	if (session->input->nr_recordings > 1)
		part.recording = session_recording(session)->number;
	if (*all)
		append(*all, tracks);
	else
		*all = g_steal_pointer(&tracks);
	part.times = (struct period){ (*all)->last - length, (*all)->last };
	g_array_append_val((*all)->parts, part);
	return 0;
}

int tracks_refuse_empty(const char *path)
{
	return fail(ENODATA, "%s has nothing to show%s", path,
		    filters_given() ? " that passes the filters" : "");
}

int tracks_read(struct tracks **tracks, int argc, char **argv)
{
	int error;

	*tracks = NULL;
	error = sessions_of_argument(argc, argv, add_session, tracks);
	return error ?: *tracks ? 0 : tracks_refuse_empty(argv[0]);
}
