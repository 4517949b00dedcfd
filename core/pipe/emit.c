// SPDX-License-Identifier: MIT
/* The records that sources make up. They skip the merge and the gate. */
#include <string.h>

#include "core/lib/buf.h"
#include "core/pipe/loop.h"
#include "core/pipe/run.h"

#define INFO_MAX      512
#define FILE_NAME_MAX 64

static char notice_storage[NOTE_DATA_MAX / 2];
static size_t notices_length, notices_emitted;

void emit_record(struct record *record)
{
	(loop.output->add ? loop.output->add : loop.output->put)(record);
}

void emit_note(enum note_type type, u64 a, u64 b, const void *data, size_t size)
{
	static struct note_storage storage;
	struct record record;

	note_build(&record, &storage, type, loop.time, a, b, data, size);
	emit_record(&record);
}

void emit_sideband(u32 type, u16 misc, const void *body, size_t size)
{
	struct record record;

	sideband_build(&record, type, misc, loop.time, body, size);
	emit_record(&record);
}

void emit_file(const char *name, u64 offset, u64 total, const void *data, size_t size)
{
	size_t head = strnlen(name, FILE_NAME_MAX) + 1, done = 0;
	char piece[NOTE_DATA_MAX];

	memcpy(piece, name, head - 1);
	piece[head - 1] = '\0';
	while (done < size) {
		size_t part = min(size - done, sizeof(piece) - head);

		memcpy(piece + head, (const char *)data + done, part);
		emit_note(NOTE_FILE, offset + done, total, piece, head + part);
		done += part;
	}
}

void emit_info(const char *format, ...)
{
	va_list arguments;
	BUF(line, INFO_MAX);

	va_start(arguments, format);
	buf_vprintf(&line, format, arguments);
	va_end(arguments);
	emit_note(NOTE_INFO, 0, 0, line.text, line.length);
}

void loop_notice(const char *format, ...)
{
	struct buf notices = { notice_storage, sizeof(notice_storage), notices_length, false };
	va_list arguments;

	buf_puts(&notices, "notice=");
	va_start(arguments, format);
	buf_vprintf(&notices, format, arguments);
	va_end(arguments);
	buf_putc(&notices, '\n');
	notices_length = notices.length;
}

void emit_notices(bool again)
{
	size_t from = again ? 0 : notices_emitted;

	if (from < notices_length)
		emit_note(NOTE_INFO, 0, 0, notice_storage + from, notices_length - from);
	notices_emitted = notices_length;
}
