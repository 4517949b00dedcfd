// SPDX-License-Identifier: MIT
#include "host/session/incident_list.h"

#include <string.h>

#include "host/symbols/intern.h"
#include "host/symbols/function_table.h"

/* A reason is the trigger as the user wrote it, and then what was seen. */
static const char *kind_of(const char *reason)
{
	static const char *const joints[] = { " took ", " matched: ", ": " };
	g_autofree char *kind = g_strdup(reason);

	for (size_t i = 0; i < ARRAY_SIZE(joints); i++) {
		char *joint = strstr(kind, joints[i]);

		if (joint)
			*joint = '\0';
	}
	return g_intern_string(kind);
}

static bool has_detail(const struct session *session, struct period period)
{
	const struct period *stretch = last_at_or_below(session->reach.detail, period.last);

	return stretch && stretch->last >= period.first;
}

static void note_recording(struct incidents *incidents, const struct incident *incident)
{
	GArray *list = g_hash_table_lookup(incidents->recordings, incident->kind);

	if (!list) {
		list = g_array_new(false, false, sizeof(incident->recording));
		g_hash_table_insert(incidents->recordings, (void *)incident->kind, list);
	}
	if (!list->len || g_array_index(list, unsigned int, list->len - 1) != incident->recording)
		g_array_append_val(list, incident->recording);
}

static void add(struct incidents *incidents, const struct session *session,
		struct incident incident)
{
	u32 first = GPOINTER_TO_UINT(g_hash_table_lookup(incidents->firsts, incident.kind));

	incident.recording = incident.last_recording = session->recording;
	incident.last_time = incident.time;
	incident.date = incident.last_date = session_wall_time(session, incident.time);
	incident.first_of_kind = first ?: incidents->listed->len + 1;
	if (first) {
		struct incident *oldest = incident_numbered(incidents, first);

		oldest->repeats++;
		oldest->last_time = incident.time;
		oldest->last_date = incident.date;
		oldest->last_recording = incident.recording;
	} else {
		g_hash_table_insert(incidents->firsts, (void *)incident.kind,
				    GUINT_TO_POINTER(incident.first_of_kind));
	}
	note_recording(incidents, &incident);
	if (first && !incident.has_detail)
		return;
	keep_account(sizeof(incident));
	g_array_append_val(incidents->listed, incident);
}

/* Takes the triggers from *@next on, for as long as they keep one window open. */
static struct incident take_window(const struct session *session, unsigned int *next)
{
	const struct firing *firings = (const void *)session->firings->data,
			    *first = firings + *next;
	struct incident incident = { .time = first->time,
				     .period = first->window,
				     .kind = kind_of(first->reason),
				     .reason = first->reason,
				     .task = first->task };

	for (; *next < session->firings->len && firings[*next].time <= incident.period.last;
	     ++*next) {
		incident.period.last = max(incident.period.last, firings[*next].window.last);
		incident.triggers++;
	}
	/* The detail of a neighbour may reach into its window. */
	incident.has_detail = has_detail(session, (struct period){ first->time, first->time });
	return incident;
}

void incidents_add(struct incidents *incidents, const struct session *session)
{
	u64 end = session->extent.last;
	struct incident unclean = {
		.time = end,
		.period = { end - min(end, BEFORE_UNCLEAN_END), end },
		.kind = g_intern_static_string(UNCLEAN_END),
		.reason = UNCLEAN_END,
	};

	for (unsigned int next = 0; next < session->firings->len;)
		add(incidents, session, take_window(session, &next));
	/* The newest may still be running. */
	if (session->totals.complete || session->recording + 1 == session->input->nr_recordings)
		return;
	unclean.has_detail = has_detail(session, unclean.period);
	add(incidents, session, unclean);
}

void incidents_init(struct incidents *incidents)
{
	incidents->listed = g_array_new(false, false, sizeof(struct incident));
	incidents->firsts = g_hash_table_new(NULL, NULL);
	incidents->recordings = g_hash_table_new_full(NULL, NULL, NULL,
						      (GDestroyNotify)g_array_unref);
}

void incidents_clear(struct incidents *incidents)
{
	keep_account(-(s64)(incidents->listed->len * sizeof(struct incident)));
	g_array_unref(incidents->listed);
	g_hash_table_unref(incidents->firsts);
	g_hash_table_unref(incidents->recordings);
}
