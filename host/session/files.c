// SPDX-License-Identifier: MIT
/* The files that travel in a recording, put together from their pieces. */
#include <string.h>

#include "core/probe/probe_arguments.h"
#include "core/tracepoint/tracepoint.h"
#include "host/session/first_pass.h"
#include "host/tracepoints/tep.h"

/* With names that a file chooses, the number of entries must bound the time of a look-up. */
#define FILES_MAX (4 * EVENTS_MAX)

static bool has_room(const struct session *session, size_t size)
{
	const struct first_pass *first_pass = session->first_pass;

	return first_pass->file_bytes + size <= SESSION_FILES_MAX &&
	       g_hash_table_size(session->files) + g_hash_table_size(first_pass->unfinished) <
		       FILES_MAX;
}

/* Every segment repeats its files, so one that damage has cut gets another chance. */
void files_add_piece(struct session *session, const struct note *note, size_t size)
{
	struct first_pass *first_pass = session->first_pass;
	const char *name = note->data;
	size_t name_size = strnlen(name, size) + 1;
	GByteArray *file;
	void *key;

	if (name_size > size || g_hash_table_contains(session->files, name))
		return;
	if (!has_room(session, size)) {
		session_add_warning(session,
				    "the recording carries too many files: some are left out");
		return;
	}
	if (!note->a)
		g_hash_table_replace(first_pass->unfinished, g_strdup(name), g_byte_array_new());
	file = g_hash_table_lookup(first_pass->unfinished, name);
	if (!file || file->len != note->a)
		return;

	first_pass->file_bytes += size;
	g_byte_array_append(file, (const u8 *)name + name_size, size - name_size);
	if (file->len != note->b)
		return;
	g_byte_array_append(file, (const u8 *)"", 1);
	g_byte_array_set_size(file, note->b);
	g_hash_table_steal_extended(first_pass->unfinished, name, &key, NULL);
	g_hash_table_insert(session->files, key, file);
}

struct bytes session_file(const struct session *session, const char *name)
{
	const GByteArray *file = g_hash_table_lookup(session->files, name);

	return file ? (struct bytes){ file->data, file->len } : (struct bytes){ 0 };
}

static const struct tracepoint *parse_format(struct session *session, struct bytes text,
					     unsigned int long_size)
{
	struct format {
		struct tracepoint tracepoint;
		struct tracepoint_field fields[TRACEPOINT_MAX_FIELDS];
		char names[];
	} *format = g_malloc0(sizeof(*format) + text.size);
	struct tracepoint_store store = { format->fields, format->names, TRACEPOINT_MAX_FIELDS,
					  text.size };

	g_ptr_array_add(session->first_pass->formats, format);
	if (tracepoint_parse(&format->tracepoint, (const char *)text.at, &store))
		return NULL;
	tracepoint_set_long_size(&store, long_size);
	return &format->tracepoint;
}

void files_parse_formats(struct session *session)
{
	unsigned int long_size = kernel_long_size(session);

	for (unsigned int i = 0; i < session->nr_events; i++) {
		g_autofree char *name = g_strdup_printf("format/%u", i);
		g_autofree char *arguments = g_strdup_printf(PROBE_ARGUMENTS_FILE "%u", i);
		struct bytes text = session_file(session, name);

		session->events[i].arguments = (const char *)session_file(session, arguments).at;
		if (text.size)
			session->events[i].layout.tracepoint = parse_format(session, text,
									    long_size);
	}
}
