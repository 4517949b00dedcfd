// SPDX-License-Identifier: MIT
/* What every segment repeats: the events, the info lines and the kernel's functions. */
#include <string.h>

#include "host/session/first_pass.h"
#include "host/symbols/intern.h"

#define RESOLUTION_INFO "time_resolution="

struct event *session_event_at(struct session *session, u64 index)
{
	struct first_pass *first_pass = session->first_pass;

	if (index >= EVENTS_MAX)
		return NULL;
	if (index >= session->nr_events) {
		session->nr_events = index + 1;
		session->events = (void *)g_array_set_size(first_pass->events, index + 1)->data;
		session->event_samples =
			(void *)g_array_set_size(first_pass->event_samples, index + 1)->data;
	}
	return &session->events[index];
}

void session_events_add(struct session *session, const struct note *note, size_t size)
{
	const size_t size_end = offsetof(struct perf_event_attr, config);
	const struct perf_event_attr *attr = (const void *)note->data;
	struct event *event;

	/* The attr has its own size, so that a later kernel's may be longer. */
	if (size < size_end || attr->size < size_end || attr->size > size)
		return;
	event = session_event_at(session, note->a);
	if (!event || event->name)
		return;
	memcpy(&event->attr, attr, min(attr->size, sizeof(*attr)));
	layout_init(&event->layout, &event->attr, note->a);
	event->name = printable(note->data + attr->size, size - attr->size);
	event->leader = note->b;
	event->flags = note->b >> 16;
}

void session_events_finish(struct session *session)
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

static void add_info(struct session *session, const char *line, size_t length)
{
	struct first_pass *first_pass = session->first_pass;
	const char *equals = memchr(line, '=', length);
	struct info_line info;

	if (!equals)
		return;
	info.key = printable(line, equals - line);
	info.value = printable(equals + 1, line + length - equals - 1);
	g_hash_table_insert(first_pass->info_values, (void *)info.key, (void *)info.value);
	if (g_hash_table_add(first_pass->info_lines, (void *)printable(line, length)))
		g_array_append_val(session->info, info);
}

void session_add_warning(struct session *session, const char *text)
{
	g_autofree char *line = g_strconcat("notice=", text, NULL);

	add_info(session, line, strlen(line));
}

void session_info_add_lines(struct session *session, const char *text, size_t size)
{
	/* That is always the same in a logbook, and would pass for the detail's. */
	if (session->in_logbook && size > strlen(RESOLUTION_INFO) &&
	    !memcmp(text, RESOLUTION_INFO, strlen(RESOLUTION_INFO)) &&
	    !memchr(text, '\n', size - 1))
		return;
	for (const char *end = text + size, *line_end; text < end; text = line_end + 1) {
		line_end = memchr(text, '\n', end - text) ?: end;
		if (session->info->len >= SESSION_INFO_MAX) {
			session_add_warning(
				session,
				"the recording has too many info lines: some are left out");
			return;
		}
		add_info(session, text, line_end - text);
	}
}

void session_symbols_add(struct session *session, const struct note *note, size_t size)
{
	const char *tab = memchr(note->data, '\t', size);
	struct kernel_symbol symbol = { .address = note->a, .size = note->b };

	if (g_hash_table_contains(session->first_pass->symbols, &note->a))
		return;
	g_hash_table_add(session->first_pass->symbols, keep(&note->a, sizeof(note->a)));
	symbol.name = printable(note->data, tab ? (size_t)(tab - note->data) : size);
	if (tab)
		symbol.module = printable(tab + 1, note->data + size - tab - 1);
	keep_account(sizeof(symbol));
	g_array_append_val(session->kernel_symbols, symbol);
}
