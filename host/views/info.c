// SPDX-License-Identifier: MIT
/* mote-host info: what a recording is, for people and as JSON. */
#include <stdio.h>
#include <string.h>

#include "host/registry.h"
#include "host/session/annotation_text.h"
#include "host/session/selection.h"
#include "host/session/units.h"
#include "host/views/info_chronicle.h"

#define LABEL		    "%-16s"
#define ANNOTATIONS_IN_TEXT 100

static bool as_json;

static bool is_listed(const struct session *session, unsigned int event)
{
	return session->event_samples[event] || !(session->events[event].flags & NOTE_EVENT_HIDDEN);
}

static json_t *events_as_json(const struct session *session)
{
	json_t *events = json_array();

	for (unsigned int i = 0; i < session->nr_events; i++) {
		json_t *event;

		if (!is_listed(session, i))
			continue;
		event = json_pack("{ss}", "name", session->events[i].name);
		set_number(event, "samples", session->event_samples[i]);
		json_array_append_new(events, event);
	}
	return events;
}

static json_t *annotations_as_json(const struct session *session)
{
	g_autoptr(GString) text = g_string_new(NULL);
	json_t *annotations = json_array();

	for (unsigned int i = 0; i < session->annotations->len; i++) {
		const struct annotation *annotation = &g_array_index(session->annotations,
								     struct annotation, i);
		json_t *item;

		if (!annotation_is_in(annotation, session->period))
			continue;
		annotation_describe(annotation, g_string_truncate(text, 0));
		item = json_pack("{ssss}", "kind", annotation_name(annotation), "text", text->str);
		set_number(item, "time_ns", annotation->time);
		set_number(item, "date_ns", session_wall_time(session, annotation->time));
		if (annotation->tid) {
			json_object_set_new(item, "task", json_pack("s?", annotation->comm));
			set_number(item, "pid", annotation->value);
			set_number(item, "tid", annotation->tid);
		}
		json_array_append_new(annotations, item);
	}
	return annotations;
}

static void print_json(const struct session *session, const struct chronicle *chronicle)
{
	const struct totals *totals = &session->totals;
	json_t *info = json_object(), *warnings = json_array();
	json_t *root = json_pack("{sbsbsb}", "complete", totals->complete, "wrapped",
				 totals->wrapped, "thinned", totals->thinned);

	set_number(root, "recording", session_recording(session)->number);
	set_number(root, "samples", totals->samples);
	set_number(root, "logbook_samples", totals->logbook_samples);
	set_number(root, "lost", totals->lost);
	set_number(root, "damaged_bytes", totals->damaged_bytes);
	set_number(root, "gaps", totals->gaps);
	set_number(root, "unnamed", totals->unnamed);
	set_number(root, "throttles", totals->throttles);
	set_number(root, "records", totals->records);
	set_number(root, "bytes", totals->bytes);
	set_number(root, "first_time_ns", totals->first_time);
	set_number(root, "last_time_ns", totals->last_time);
	set_number(root, "first_date_ns", session_wall_time(session, totals->first_time));
	for (unsigned int i = 0; i < session->info->len; i++) {
		const struct info_line *line = &g_array_index(session->info, struct info_line, i);

		if (strcmp(line->key, "notice"))
			json_object_set_new(info, line->key, json_string(line->value));
		else
			json_array_append_new(warnings, json_string(line->value));
	}
	json_object_set_new(root, "facts", info);
	json_object_set_new(root, "tags", tags_as_json(session_tags(session)));
	json_object_set_new(root, "notices", warnings);
	json_object_set_new(root, "events", events_as_json(session));
	json_object_set_new(root, "moments", annotations_as_json(session));
	chronicle_add_json(chronicle, root);
	json_dumpf(root, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(root);
}

static void print_totals(const struct session *session)
{
	const struct totals *totals = &session->totals;
	u64 first_date = session_wall_time(session, totals->first_time);

	printf(LABEL "%u, %s%s\n", "recording", session_recording(session)->number,
	       totals->complete ? "ended cleanly" : "cut off or still being written",
	       totals->wrapped ? "; its start is gone" : "");
	printf(LABEL "%s, from %s to %s\n", "time",
	       as_duration(totals->last_time - totals->first_time).text,
	       as_seconds(totals->first_time, false).text,
	       as_seconds(totals->last_time, false).text);
	if (first_date)
		printf(LABEL "%s to %s\n", "date", as_date(first_date).text,
		       as_date(session_wall_time(session, totals->last_time)).text);
	printf(LABEL "%llu%s", "samples", totals->samples, totals->thinned ? ", thinned" : "");
	if (totals->logbook_samples)
		printf(": %llu of the detail, %llu of the logbook",
		       totals->samples - totals->logbook_samples, totals->logbook_samples);
	putchar('\n');
	printf(LABEL "%llu\n", "lost", totals->lost);
	printf(LABEL "%s\n", "damaged", as_size(totals->damaged_bytes).text);
	if (totals->throttles)
		printf(LABEL "%s\n", "throttled", as_count(totals->throttles, "time").text);
	printf(LABEL "%s", "size", as_size(totals->bytes).text);
	if (totals->samples)
		printf(", %.2f bytes a sample", (double)totals->bytes / (double)totals->samples);
	putchar('\n');
}

static void print_events(const struct session *session)
{
	printf("\n%10s  Event\n", "Samples");
	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct perf_event_attr *attr = &session->events[i].attr;

		if (!is_listed(session, i))
			continue;
		printf("%10llu  %s", session->event_samples[i], session->events[i].name);
		if (attr->sample_period > 1)
			printf(attr->freq ? ", at %llu Hz" : ", every %llu", attr->sample_period);
		putchar('\n');
	}
}

static void print_annotations(const struct session *session)
{
	g_autoptr(GString) text = g_string_new(NULL);
	u64 count = 0;

	for (unsigned int i = 0; i < session->annotations->len; i++) {
		const struct annotation *annotation = &g_array_index(session->annotations,
								     struct annotation, i);

		if (!annotation_is_in(annotation, session->period) ||
		    count++ >= ANNOTATIONS_IN_TEXT)
			continue;
		annotation_describe(annotation, g_string_truncate(text, 0));
		if (annotation->tid)
			g_string_append_printf(text, "  (by %s %u)", annotation->comm ?: "task",
					       annotation->tid);
		printf("%s%15s  %s: %s\n", count == 1 ? "\n" : "",
		       as_seconds(annotation->time, false).text, annotation_name(annotation),
		       text->str);
	}
	if (!selection_has_period())
		count = session->totals.annotations;
	if (count > ANNOTATIONS_IN_TEXT)
		printf("and %llu more, which 'mote-host script' shows\n",
		       count - ANNOTATIONS_IN_TEXT);
}

static void print_text(const struct session *session)
{
	print_totals(session);
	for (unsigned int i = 0; i < session->info->len; i++) {
		const struct info_line *info = &g_array_index(session->info, struct info_line, i);

		printf("%-15s %s\n", info->key, info->value);
	}
	print_events(session);
	print_annotations(session);
}

static int take_session(void *context, struct session *session)
{
	struct session **last = context;

	if (!as_json && *last)
		putchar('\n');
	if (!as_json)
		print_text(session);
	session_close(*last);
	*last = session_hold(session);
	return 0;
}

static int run(int argc, char **argv)
{
	g_autoptr(session_t) last = NULL;
	struct chronicle chronicle;
	int error = sessions_of_argument(argc, argv, take_session, &last);

	if (error)
		return error;
	error = chronicle_read(&chronicle, last->input, last);
	if (!error && as_json)
		print_json(last, &chronicle);
	else if (!error)
		chronicle_print(&chronicle, last->recording);
	chronicle_clear(&chronicle);
	return error;
}

static const struct option_entry options[] = {
	OPTION(FLAG, "", "json", "", &as_json, "print one JSON object"),
	OPTION_END,
};

static const struct command info_command = {
	.name = "info",
	.usage = "FILE",
	.summary =
		"describe a recording: its device, events, losses and marks, boots and incidents",
	.options = OPTION_TABLES(options, session_options),
	.run = run,
};
HOST_COMMAND(info_command);
