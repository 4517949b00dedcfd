// SPDX-License-Identifier: MIT
/* mote-host dump: every record as it is stored, in bytes and in fields. */
#include <stdio.h>
#include <string.h>

#include "core/record/fields.h"
#include "host/registry.h"
#include "host/session/record_types.h"
#include "host/session/session_replay.h"
#include "host/views/sample_text.h"

#define ROW 16

struct dump {
	struct session *session;
	const char *name;
	GString *text;
	u64 words[RECORD_MAX / sizeof(u64)];
};

static void append_row(GString *text, const u8 *bytes, size_t offset, size_t size)
{
	g_string_append_printf(text, ".  %04zx: ", offset);
	for (size_t i = 0; i < ROW; i++) {
		g_string_append(text, i < size ? " " : "   ");
		append_hex(text, bytes + offset + i, i < size);
	}
	g_string_append(text, "  ");
	for (size_t i = 0; i < size; i++)
		g_string_append_c(text,
				  g_ascii_isprint(bytes[offset + i]) ? bytes[offset + i] : '.');
	g_string_append_c(text, '\n');
}

static int dump_record(void *context, const struct record *record)
{
	struct dump *dump = context;
	size_t size = record_synthesize(record, dump->words);
	GString *text = dump->text;

	if (!period_holds(dump->session->period, dump->session->time))
		return 0;
	g_string_printf(text, "0x%llx@%s [0x%zx]: event: %u\n", dump->session->offset, dump->name,
			size, record->type);
	for (size_t offset = 0; offset < size; offset += ROW)
		append_row(text, (const u8 *)dump->words, offset, min(size - offset, ROW));
	g_string_append_printf(text, "%s misc=0x%x", record_kind(record->type)->name, record->misc);
	if (dump->session->in_logbook)
		g_string_append(text, " tier=logbook");
	if (record->event)
		g_string_append_printf(text, " event=%s", record->event->name);
	if (!record_is_sample(record)) {
		sideband_describe(dump->session, record, text);
		g_string_append(text, record_field_bits(record) ? "\n  trailer:" : "");
	}
	sample_describe(dump->session, record, UINT32_MAX, text);
	printf("%s\n\n", text->str);
	return 0;
}

static int dump_session(void *context, struct session *session)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree struct dump *dump = g_new(struct dump, 1);

	session_print_heading(session);
	dump->session = session;
	dump->name = printable(session->path, SIZE_MAX);
	dump->text = text;
	return session_replay(
		session,
		&(struct replay){ .record = dump_record, .context = dump, .stream_order = true });
}

static int run(int argc, char **argv)
{
	return sessions_of_argument(argc, argv, dump_session, NULL);
}

static const struct command dump_command = {
	.name = "dump",
	.usage = "FILE",
	.summary = "print every record's bytes and fields, in the order stored",
	.options = OPTION_TABLES(session_options),
	.run = run,
};
HOST_COMMAND(dump_command);
