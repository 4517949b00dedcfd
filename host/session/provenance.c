// SPDX-License-Identifier: MIT
#include "host/session/provenance.h"

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "host/session/units.h"
#include "host/symbols/frame.h"

static struct provenance provenance;

static void __attribute__((constructor)) make_lists(void)
{
	provenance.filters = g_ptr_array_new();
	provenance.notes = g_ptr_array_new();
}

const struct provenance *provenance_get(void)
{
	return &provenance;
}

void provenance_add_filter(const char *option, const char *value)
{
	g_autofree char *word = value ? shell_word(value) : NULL;
	g_autofree char *text = g_strconcat("--", option, value ? " " : NULL, word, NULL);
	const char *filter = printable(text, SIZE_MAX);

	if (!g_ptr_array_find(provenance.filters, filter, NULL))
		g_ptr_array_add(provenance.filters, (void *)filter);
}

static void PRINTF(2, 0) add_note(bool aloud, const char *format, va_list arguments)
{
	g_auto(GStrv) lines = NULL;
	g_autofree char *note = NULL;
	BUF(text, MESSAGE_MAX);

	buf_vprintf(&text, format, arguments);
	if (aloud)
		say("%pL", text.text);
	lines = g_strsplit(text.text, "\n", 0);
	note = g_strjoinv("; ", lines);
	if (provenance.notes->len < PROVENANCE_NOTES_MAX)
		g_ptr_array_add(provenance.notes, (void *)printable(note, SIZE_MAX));
	else
		provenance.nr_left_out++;
}

void provenance_add_note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_note(false, format, arguments);
	va_end(arguments);
}

void provenance_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_note(true, format, arguments);
	va_end(arguments);
}
