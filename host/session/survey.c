// SPDX-License-Identifier: MIT
#include "host/session/survey.h"

#include <string.h>
#include <syslog.h>

#include "host/session/moment.h"
#include "host/session/reader.h"
#include "host/symbols/keep.h"
#include "host/symbols/symtab.h"

static struct event *event_at(struct session *session, u64 index)
{
	struct survey *survey = session->survey;

	if (index >= EVENTS_MAX)
		return NULL;
	if (index >= session->nr_events) {
		session->nr_events = index + 1;
		session->events = (void *)g_array_set_size(survey->events, index + 1)->data;
		session->event_samples =
			(void *)g_array_set_size(survey->event_samples, index + 1)->data;
	}
	return &session->events[index];
}

static void take_event(struct session *session, const struct note *note, size_t size)
{
	const size_t size_end = offsetof(struct perf_event_attr, config);
	const struct perf_event_attr *attr = (const void *)note->data;
	struct event *event;

	/* The attr has its own size, so that a later kernel's may be longer. */
	if (size < size_end || attr->size < size_end || attr->size > size)
		return;
	event = event_at(session, note->a);
	if (!event || event->name)
		return;
	memcpy(&event->attr, attr, min(attr->size, sizeof(*attr)));
	layout_init(&event->layout, &event->attr, note->a);
	event->name = printable(note->data + attr->size, size - attr->size);
	event->leader = note->b;
	event->flags = note->b >> 16;
}

static void name_events(struct session *session)
{
	for (unsigned int i = 0; i < session->nr_events; i++) {
		struct event *event = &session->events[i];

		if (!event->name || event->leader >= session->nr_events)
			event->leader = i;
		if (!event->name) {
			g_autofree char *name = g_strdup_printf("event#%u", i);

			event->name = printable(name, SIZE_MAX);
			event->layout.event = i;
			event->flags = session->event_samples[i] ? 0 : NOTE_EVENT_HIDDEN;
		}
	}
}

static void add_fact(struct session *session, const char *line, size_t length)
{
	struct survey *survey = session->survey;
	const char *equals = memchr(line, '=', length);
	struct fact fact;

	if (!equals)
		return;
	fact.key = printable(line, equals - line);
	fact.value = printable(equals + 1, line + length - equals - 1);
	g_hash_table_insert(survey->fact_values, (void *)fact.key, (void *)fact.value);
	if (g_hash_table_add(survey->fact_lines, (void *)printable(line, length)))
		g_array_append_val(session->facts, fact);
}

void survey_notice(struct session *session, const char *text)
{
	g_autofree char *line = g_strconcat("notice=", text, NULL);

	add_fact(session, line, strlen(line));
}

static void take_facts(struct session *session, const char *text, size_t size)
{
	for (const char *end = text + size, *line_end; text < end; text = line_end + 1) {
		line_end = memchr(text, '\n', end - text) ?: end;
		if (session->facts->len >= SESSION_FACTS_MAX) {
			survey_notice(session,
				      "the recording has too many facts: some are left out");
			return;
		}
		add_fact(session, text, line_end - text);
	}
}

static void take_symbol(struct session *session, const struct note *note, size_t size)
{
	const char *tab = memchr(note->data, '\t', size);
	struct kernel_symbol symbol = { .address = note->a, .size = note->b };

	if (g_hash_table_contains(session->survey->symbols, &note->a))
		return;
	g_hash_table_add(session->survey->symbols, keep(&note->a, sizeof(note->a)));
	symbol.name = printable(note->data, tab ? (size_t)(tab - note->data) : size);
	if (tab)
		symbol.module = printable(tab + 1, note->data + size - tab - 1);
	keep_account(sizeof(symbol));
	g_array_append_val(session->kernel_symbols, symbol);
}

static void count_moment(struct session *session, const struct moment *moment)
{
	struct totals *totals = &session->totals;

	totals->gaps += moment_is_gap(moment);
	totals->kernel_messages += moment->kind == MOMENT_KMSG;
	totals->thinned |= moment->kind == MOMENT_THINNING && moment->value > 1;
	session->survey->triggers += moment->kind == MOMENT_TRIGGER;
	if (moment->kind == MOMENT_DAMAGE)
		totals->damaged_bytes += moment->value;
	if (moment->kind == MOMENT_UNNAMED)
		totals->unnamed += moment->value;
}

static void add_moment(struct session *session, const struct moment *moment)
{
	struct survey *survey = session->survey;

	count_moment(session, moment);
	if (moment->kind == MOMENT_KMSG && moment->value > LOG_ERR)
		return;
	/* The device repeats the factor at each restart. */
	if (moment->kind == MOMENT_THINNING) {
		if (moment->value == survey->thinning)
			return;
		survey->thinning = moment->value;
	}
	if (session->totals.moments++ >= SESSION_MOMENTS_MAX)
		return;
	g_array_append_val(session->moments, *moment);
	if (moment->kind == MOMENT_DAMAGE)
		survey->open_damage = session->moments->len;
}

static void take_note(struct session *session, u32 type, const struct note *note, size_t size)
{
	switch (type) {
	case NOTE_EVENT:
		take_event(session, note, size);
		break;
	case NOTE_INFO:
		take_facts(session, note->data, size);
		break;
	case NOTE_CLOCK:
		if (clocks_add(session->survey->clocks, session->time, note))
			add_moment(session, &(struct moment){ MOMENT_CLOCK_SET, session->time,
							      .value = note->a });
		break;
	case NOTE_FILE:
		files_add_piece(session, note, size);
		break;
	case NOTE_SYMBOL:
		take_symbol(session, note, size);
		break;
	case NOTE_END:
		session->totals.complete = true;
		break;
	}
}

static void take_side_band(struct session *session, const struct record *record)
{
	size_t size;
	const struct note *note = note_of(record, &size);
	struct moment moment;

	session->totals.lost += record_lost_count(record);
	session->totals.throttles += record->type == PERF_RECORD_THROTTLE;
	if (note)
		take_note(session, record->type, note, size);
	if (record->type != NOTE_CLOCK && moment_of(record, session->time, &moment))
		add_moment(session, &moment);
}

static void widen(u64 *first, u64 *last, u64 time)
{
	if (!time)
		return;
	*first = min(*first ?: NEVER, time);
	*last = max(*last, time);
}

static int take_record(void *context, struct record *record)
{
	struct session *session = context;
	struct survey *survey = session->survey;
	struct totals *totals = &session->totals;
	struct event *event = record->layout ? event_at(session, record->layout->event) : NULL;

	session->time = record_time(record, session->time);
	disorder_add(&survey->disorder, totals->records++, session->time);
	widen(&survey->earliest, &survey->latest, session->time);
	if (survey->open_damage && record->sample.time) {
		g_array_index(session->moments, struct moment, survey->open_damage - 1).until =
			session->time;
		survey->open_damage = 0;
	}

	if (!record_is_sample(record)) {
		take_side_band(session, record);
	} else if (event) {
		totals->samples++;
		session->event_samples[record->layout->event]++;
		widen(&totals->first_time, &totals->last_time, session->time);
		if (!event->name)
			event->layout = *record->layout;
	}
	return 0;
}

static int by_time(const void *first, const void *second)
{
	const struct moment *a = first, *b = second;

	return compare(a->time, b->time);
}

static GHashTable *file_table_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     (GDestroyNotify)g_byte_array_unref);
}

static void survey_init(struct session *session)
{
	struct survey *survey = session->survey = g_new0(struct survey, 1);

	survey->events = g_array_new(false, true, sizeof(struct event));
	survey->event_samples = g_array_new(false, true, sizeof(u64));
	survey->fact_lines = g_hash_table_new(NULL, NULL);
	survey->fact_values = g_hash_table_new(g_str_hash, g_str_equal);
	survey->symbols = number_table_new(NULL);
	survey->unfinished = file_table_new();
	survey->formats = g_ptr_array_new_with_free_func(g_free);
	survey->clocks = clocks_new();
	survey->thinning = 1;
	disorder_init(&survey->disorder);
	session->facts = g_array_new(false, false, sizeof(struct fact));
	session->files = file_table_new();
	session->kernel_symbols = g_array_new(false, false, sizeof(struct kernel_symbol));
	session->moments = g_array_new(false, false, sizeof(struct moment));
}

int survey_run(struct session *session)
{
	const struct input_recording *recording = &session->input->recordings[session->recording];
	struct totals *totals = &session->totals;
	int error;

	survey_init(session);
	error = read_recording(recording, "reading", take_record, session);
	totals->bytes = recording->bytes;
	totals->wrapped = recording->wrapped || recording->joined_late;
	if (!totals->samples) {
		totals->first_time = session->survey->earliest;
		totals->last_time = session->survey->latest;
	}
	name_events(session);
	files_parse_formats(session);
	clocks_finish(session->survey->clocks);
	g_array_sort(session->kernel_symbols, by_start);
	g_array_sort(session->moments, by_time);
	return error;
}

void survey_free(struct session *session)
{
	struct survey *survey = session->survey;

	keep_account(-(s64)(session->kernel_symbols->len * sizeof(struct kernel_symbol)));
	g_array_unref(session->facts);
	g_hash_table_unref(session->files);
	g_array_unref(session->kernel_symbols);
	g_array_unref(session->moments);
	g_array_unref(survey->events);
	g_array_unref(survey->event_samples);
	g_hash_table_unref(survey->fact_lines);
	g_hash_table_unref(survey->fact_values);
	g_hash_table_unref(survey->symbols);
	g_hash_table_unref(survey->unfinished);
	g_ptr_array_unref(survey->formats);
	g_array_unref(survey->clocks);
	disorder_clear(&survey->disorder);
	g_free(survey);
}
