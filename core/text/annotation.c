// SPDX-License-Identifier: MIT
#include "core/text/annotation.h"

static const char *const names[] = {
	[ANNOTATION_LOSS] = "loss",	      [ANNOTATION_SINK_LOSS] = "loss",
	[ANNOTATION_SIDE_BAND_LOSS] = "loss", [ANNOTATION_DAMAGE] = "damage",
	[ANNOTATION_UNNAMED] = "unnamed",     [ANNOTATION_THINNING] = "thinning",
	[ANNOTATION_CLOCK_SET] = "clock",     [ANNOTATION_TRIGGER] = "trigger",
	[ANNOTATION_MARK] = "mark",	      [ANNOTATION_KMSG] = "kmsg",
	[ANNOTATION_TIER] = "tier",	      [ANNOTATION_LOGBOOK_LOSS] = "loss",
	[ANNOTATION_CRASH] = "crash",	      [ANNOTATION_SPAN_LOSS] = "loss",
	[ANNOTATION_KEPT_SPAN_LOSS] = "loss",
};

static enum annotation_kind kind_of_loss(u64 cause)
{
	static const enum annotation_kind kinds[] = {
		[LOSS_KERNEL] = ANNOTATION_LOSS,
		[LOSS_SINK] = ANNOTATION_SINK_LOSS,
		[LOSS_SIDE_BAND] = ANNOTATION_SIDE_BAND_LOSS,
		[LOSS_NAMES] = ANNOTATION_UNNAMED,
		[LOSS_DAMAGE] = ANNOTATION_DAMAGE,
		[LOSS_LOGBOOK] = ANNOTATION_LOGBOOK_LOSS,
		[LOSS_SPANS] = ANNOTATION_SPAN_LOSS,
		[LOSS_KEPT_SPANS] = ANNOTATION_KEPT_SPAN_LOSS,
	};

	if (cause == LOSS_TIER_CHANGE)
		return ANNOTATION_TIER;
	return cause < ARRAY_SIZE(kinds) ? kinds[cause] : ANNOTATION_LOSS;
}

bool annotation_read(const struct record *record, struct annotation *annotation)
{
	size_t size;
	const struct note *note = note_of(record, &size);

	*annotation = (struct annotation){ ANNOTATION_LOSS, record->sample.time };
	annotation->value = note ? note->a : record_lost_count(record);
	if (!note)
		return annotation->value;
	switch (record->type) {
	case NOTE_LOSS:
		annotation->kind = kind_of_loss(note->b);
		return true;
	case NOTE_THINNING:
		annotation->kind = ANNOTATION_THINNING;
		return true;
	case NOTE_CLOCK:
		annotation->kind = ANNOTATION_CLOCK_SET;
		return note->b == 1;
	case NOTE_TRIGGER:
		annotation->kind = ANNOTATION_TRIGGER;
		break;
	case NOTE_MARK:
		annotation->kind = ANNOTATION_MARK;
		annotation->tid = note->b ?: note->a;
		break;
	case NOTE_KMSG:
		annotation->kind = ANNOTATION_KMSG;
		break;
	default:
		return false;
	}
	while (size && note->data[size - 1] == '\n')
		size--;
	annotation->text = note->data;
	annotation->text_size = size;
	return true;
}

const char *annotation_name(const struct annotation *annotation)
{
	return names[annotation->kind];
}

static void text_loss(struct buf *line, const struct annotation *loss)
{
	if (loss->value)
		buf_printf(line, "LOST %llu", loss->value);
	else
		buf_puts(line, "LOST some");
	if (loss->kind == ANNOTATION_DAMAGE)
		buf_puts(line, " bytes: the recording is damaged");
	else if (loss->kind == ANNOTATION_LOGBOOK_LOSS)
		buf_puts(line, " lines: they came faster than the logbook can keep them");
	else if (loss->kind >= ANNOTATION_SPAN_LOSS)
		buf_puts(line, " lines of spans and counters: they came too fast");
	else if (loss->kind == ANNOTATION_LOSS)
		buf_puts(line, " events: the kernel's buffer was full");
	else
		buf_puts(line, " events: the sink was too slow");
}

bool text_note(struct buf *line, const struct record *record)
{
	struct annotation annotation;

	if (!annotation_read(record, &annotation))
		return false;
	if (annotation.kind == ANNOTATION_TIER)
		buf_printf(line, "the detail %s", annotation.value ? "begins" : "ends");
	else if (annotation.kind <= ANNOTATION_LOGBOOK_LOSS)
		text_loss(line, &annotation);
	else if (annotation.text)
		buf_printf(line, "%s: %.*s", annotation_name(&annotation),
			   (int)annotation.text_size, annotation.text);
	else
		return false;
	return true;
}
