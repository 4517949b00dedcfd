// SPDX-License-Identifier: MIT
/* The side-band records that belong on a timeline. */
#include "core/text/fields.h"

static bool text_loss(struct buf *line, u64 count, u64 cause)
{
	if (cause == LOSS_NAMES)
		return false;
	if (count)
		buf_printf(line, "LOST %llu", count);
	else
		buf_puts(line, "LOST some");
	if (cause == LOSS_DAMAGE)
		buf_puts(line, " bytes: the recording is damaged");
	else if (cause == LOSS_KERNEL)
		buf_puts(line, " events: the kernel's buffer was full");
	else
		buf_puts(line, " events: the sink was too slow");
	return true;
}

bool text_note(struct buf *line, const struct record *record)
{
	const struct note *note;
	const char *kind;
	size_t size;

	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
		return text_loss(line, record_lost_count(record), LOSS_KERNEL);
	note = note_of(record, &size);
	if (!note)
		return false;

	switch (record->type) {
	case NOTE_LOSS:
		return text_loss(line, note->a, note->b);
	case NOTE_MARK:
		kind = "mark";
		break;
	case NOTE_KMSG:
		kind = "kmsg";
		break;
	case NOTE_TRIGGER:
		kind = "trigger";
		break;
	default:
		return false;
	}
	buf_printf(line, "%s: %.*s", kind, (int)size, note->data);
	return true;
}
