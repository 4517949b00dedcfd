// SPDX-License-Identifier: MIT
/* mote-host info: what a recording is, for people and as JSON. */
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "host/registry.h"
#include "host/session/moment.h"
#include "host/session/units.h"

#define LABEL		"%-16s"
#define MOMENTS_IN_TEXT 100

static bool as_json;

static const struct input_recording *recording_of(const struct session *session)
{
	return &session->input->recordings[session->recording];
}

static bool is_listed(const struct session *session, unsigned int event)
{
	return session->event_samples[event] || !(session->events[event].flags & NOTE_EVENT_HIDDEN);
}

static void set_number(json_t *object, const char *key, u64 value)
{
	json_object_set_new(object, key, json_integer((json_int_t)min(value, INT64_MAX)));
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

static json_t *moments_as_json(const struct session *session)
{
	g_autoptr(GString) text = g_string_new(NULL);
	json_t *moments = json_array();

	for (unsigned int i = 0; i < session->moments->len; i++) {
		const struct moment *moment = &g_array_index(session->moments, struct moment, i);
		json_t *item;

		moment_describe(moment, g_string_truncate(text, 0));
		item = json_pack("{ssss}", "kind", moment_name(moment), "text", text->str);
		set_number(item, "time_ns", moment->time);
		json_array_append_new(moments, item);
	}
	return moments;
}

static json_t *recordings_as_json(const struct input *input)
{
	json_t *recordings = json_array();

	for (size_t i = 0; i < input->nr_recordings; i++) {
		const struct input_recording *recording = &input->recordings[i];
		json_t *item = json_pack("{sb}", "wrapped",
					 recording->wrapped || recording->joined_late);

		set_number(item, "number", recording->number);
		set_number(item, "bytes", recording->bytes);
		set_number(item, "damaged_bytes", recording->damaged_bytes);
		json_array_append_new(recordings, item);
	}
	return recordings;
}

static void print_json(const struct session *session)
{
	const struct totals *totals = &session->totals;
	json_t *facts = json_object(), *notices = json_array();
	json_t *root = json_pack("{sbsbsb}", "complete", totals->complete, "wrapped",
				 totals->wrapped, "thinned", totals->thinned);

	set_number(root, "recording", recording_of(session)->number);
	set_number(root, "samples", totals->samples);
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
	for (unsigned int i = 0; i < session->facts->len; i++) {
		const struct fact *fact = &g_array_index(session->facts, struct fact, i);

		if (strcmp(fact->key, "notice"))
			json_object_set_new(facts, fact->key, json_string(fact->value));
		else
			json_array_append_new(notices, json_string(fact->value));
	}
	json_object_set_new(root, "facts", facts);
	json_object_set_new(root, "notices", notices);
	json_object_set_new(root, "events", events_as_json(session));
	json_object_set_new(root, "moments", moments_as_json(session));
	json_object_set_new(root, "recordings", recordings_as_json(session->input));
	json_dumpf(root, stdout, JSON_INDENT(2));
	putchar('\n');
	json_decref(root);
}

static void print_totals(const struct session *session)
{
	const struct totals *totals = &session->totals;
	u64 first_date = session_wall_time(session, totals->first_time);

	printf(LABEL "%u, %s%s\n", "recording", recording_of(session)->number,
	       totals->complete ? "ended cleanly" : "cut off or still being written",
	       totals->wrapped ? "; its start is gone" : "");
	printf(LABEL "%s, from %s to %s\n", "time",
	       as_duration(totals->last_time - totals->first_time).text,
	       as_seconds(totals->first_time, false).text,
	       as_seconds(totals->last_time, false).text);
	if (first_date)
		printf(LABEL "%s to %s\n", "date", as_date(first_date).text,
		       as_date(session_wall_time(session, totals->last_time)).text);
	printf(LABEL "%llu%s\n", "samples", totals->samples, totals->thinned ? ", thinned" : "");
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

static void print_moments(const struct session *session)
{
	unsigned int shown = min(session->moments->len, MOMENTS_IN_TEXT);
	g_autoptr(GString) text = g_string_new(NULL);

	if (shown)
		putchar('\n');
	for (unsigned int i = 0; i < shown; i++) {
		const struct moment *moment = &g_array_index(session->moments, struct moment, i);

		moment_describe(moment, g_string_truncate(text, 0));
		printf("%15s  %s: %s\n", as_seconds(moment->time, false).text, moment_name(moment),
		       text->str);
	}
	if (session->totals.moments > shown)
		printf("and %llu more, which 'mote-host script' shows\n",
		       session->totals.moments - shown);
}

static void print_recordings(const struct session *session)
{
	const struct input *input = session->input;

	if (input->nr_recordings == 1)
		return;
	printf("\n%10s  Size (choose one with --recording)\n", "Recording");
	for (size_t i = 0; i < input->nr_recordings; i++)
		printf("%10u  %s%s\n", input->recordings[i].number,
		       as_size(input->recordings[i].bytes).text,
		       i == session->recording ? ", shown above" : "");
}

static void print_text(const struct session *session)
{
	print_totals(session);
	for (unsigned int i = 0; i < session->facts->len; i++) {
		const struct fact *fact = &g_array_index(session->facts, struct fact, i);

		printf("%-15s %s\n", fact->key, fact->value);
	}
	print_events(session);
	print_moments(session);
	print_recordings(session);
}

static int run(int argc, char **argv)
{
	g_autoptr(session_t) session = NULL;
	int error = session_open_argument(&session, argc, argv);

	if (!error)
		(as_json ? print_json : print_text)(session);
	return error;
}

static const struct option_entry options[] = {
	OPTION(FLAG, "", "json", "", &as_json, "print one JSON object"),
	OPTION_END,
};

static const struct command info_command = {
	.name = "info",
	.usage = "FILE",
	.summary = "describe a recording: its device, events, losses and marks",
	.options = OPTION_TABLES(options, session_options),
	.run = run,
};
HOST_COMMAND(info_command);
