// SPDX-License-Identifier: MIT
#include "core/span/span_line.h"

#include "core/lib/buf.h"
#include "core/lib/scan.h"

#define DIGITS "0123456789"

/* The length of the number that is all of the field at @text, or 0. */
static size_t number_length(const char *text)
{
	const char *at = text + (*text == '-');
	size_t digits = strspn(at, DIGITS);

	at += digits;
	if (*at == '.')
		at += 1 + strspn(at + 1, DIGITS);
	return digits && (!*at || *at == '|') ? at - text : 0;
}

static bool read_name(struct span_line *line, const char *name, size_t length)
{
	memcpy(line->name, name, min(length, SPAN_NAME_MAX));
	return length;
}

/* A name may hold a '|', and Chrome puts a category after the value. */
static bool read_counter(struct span_line *line, const char *name)
{
	for (const char *bar = strchr(name, '|'); bar; bar = strchr(bar + 1, '|')) {
		size_t length = number_length(bar + 1);

		if (bar != name && length && length < sizeof(line->value)) {
			memcpy(line->value, bar + 1, length);
			return read_name(line, name, bar - name);
		}
	}
	return false;
}

bool span_line_read(const struct record *record, struct span_line *line)
{
	size_t size;
	const struct note *note = record->type == NOTE_MARK ? note_of(record, &size) : NULL;
	BUF(text, NOTE_DATA_MAX + 1);
	const char *at = text.text + 1;

	if (!note || !size)
		return false;
	buf_add(&text, note->data, size);
	*line = (struct span_line){ note->data[0], note->a, note->b ?: note->a };
	/* Before Android 8 an end was that letter alone. */
	if (size == 1)
		return line->kind == SPAN_LINE_END;
	if (!scan_literal(&at, "|") || !number_length(at))
		return false;
	at += number_length(at);
	if (line->kind == SPAN_LINE_END)
		return true;
	if (!scan_literal(&at, "|"))
		return false;
	if (line->kind == SPAN_LINE_BEGIN)
		return read_name(line, at, strlen(at));
	return line->kind == SPAN_LINE_COUNTER && read_counter(line, at);
}

/* perf's own LOST records are of buffers that hold no marks. */
bool span_lines_lost(const struct record *record, u32 *pid)
{
	size_t size;
	const struct note *note = record->type == NOTE_LOSS ? note_of(record, &size) : NULL;

	*pid = 0;
	if (!note)
		return false;
	if (note->b == LOSS_SPANS && size == sizeof(*pid))
		memcpy(pid, note->data, size);
	return note->b == LOSS_SPANS || note->b == LOSS_KERNEL || note->b == LOSS_SIDE_BAND ||
	       note->b == LOSS_DAMAGE;
}
