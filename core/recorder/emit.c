// SPDX-License-Identifier: MIT
#include "core/recorder/emit.h"

#include "core/lib/buf.h"

#define INFO_MAX       512
#define FILE_NAME_MAX  64
#define EVENT_NAME_MAX 256

void emit_note(struct recorder *recorder, enum note_type type, u64 a, u64 b, const void *data,
	       size_t size)
{
	struct note_storage storage;
	struct record record;

	note_build(&record, &storage, type, recorder->loop->time, a, b, data, size);
	recorder_add(recorder, &record);
}

void emit_sideband(struct recorder *recorder, u32 type, u16 misc, const void *body, size_t size)
{
	struct record record;

	sideband_build(&record, type, misc, recorder->loop->time, body, size);
	recorder_add(recorder, &record);
}

void emit_file(struct recorder *recorder, const char *name, u64 offset, u64 total, const void *data,
	       size_t size)
{
	size_t head = min(strlen(name), FILE_NAME_MAX) + 1, done = 0;
	char piece[NOTE_DATA_MAX];

	memcpy(piece, name, head - 1);
	piece[head - 1] = '\0';
	while (done < size) {
		size_t part = min(size - done, sizeof(piece) - head);

		memcpy(piece + head, (const char *)data + done, part);
		emit_note(recorder, NOTE_FILE, offset + done, total, piece, head + part);
		done += part;
	}
}

void emit_info(struct recorder *recorder, const char *format, ...)
{
	va_list arguments;
	BUF(line, INFO_MAX);

	va_start(arguments, format);
	buf_vprintf(&line, format, arguments);
	va_end(arguments);
	emit_note(recorder, NOTE_INFO, 0, 0, line.text, line.length);
}

static void emit_one_event(struct recorder *recorder, const struct event *event)
{
	struct {
		struct perf_event_attr attr;
		char name[EVENT_NAME_MAX];
	} data = { .attr = event->attr };
	size_t length = strnlen(event->name, sizeof(data.name));

	described_add(&recorder->described, SUBJECT_EVENT, event->layout.event);
	data.attr.size = sizeof(data.attr);
	memcpy(data.name, event->name, length);
	emit_note(recorder, NOTE_EVENT, event->layout.event,
		  event->leader | (u32)event->flags << 16, &data, sizeof(data.attr) + length);
	call_describers(recorder, describe_event, event);
}

/* A leader's samples may speak for its members, so a group is described together. */
void emit_event(struct recorder *recorder, const struct event *event)
{
	if (described_has(&recorder->described, SUBJECT_EVENT, event->layout.event))
		return;
	loop_for_each_event(member, recorder->loop)
		if (member->leader == event->leader)
			emit_one_event(recorder, member);
}
