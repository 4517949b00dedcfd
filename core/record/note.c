// SPDX-License-Identifier: MIT
#include "core/record/note.h"

#include <string.h>

const struct layout synthesized_layout = {
	.sample_type = PERF_SAMPLE_TIME,
	.event = NO_EVENT,
	.sample_id_all = true,
};

void sideband_build(struct record *record, u32 type, u16 misc, u64 time, const void *body,
		    size_t size)
{
	*record = (struct record){
		.type = type,
		.misc = misc,
		.layout = &synthesized_layout,
		.body = { body, size },
		.sample.time = time,
	};
}

void note_build(struct record *record, struct note_storage *storage, enum note_type type, u64 time,
		u64 a, u64 b, const void *data, size_t size)
{
	struct note *note = (struct note *)storage;
	size_t padding;

	size = min(size, NOTE_DATA_MAX);
	padding = -size % sizeof(u64);
	note->a = a;
	note->b = b;
	if (size)
		memcpy(note->data, data, size);
	memset(note->data + size, 0, padding);
	sideband_build(record, type, padding, time, note, sizeof(*note) + size + padding);
}

/* The parser takes every type of a tool's for opaque, but notes have a trailer. */
void record_parse_own(struct record *record, struct perf_event_header *header,
		      const struct layout *layout)
{
	u32 type = header->type;

	if (type >= PERF_RECORD_USER_TYPE_START)
		header->type = PERF_RECORD_COMM;
	record_parse(record, header, layout);
	record->type = header->type = type;
}

const struct note *note_of(const struct record *record, size_t *size)
{
	if (record->type < NOTE_EVENT || record->type >= NOTE_TYPE_END || !record->layout ||
	    record->body.size < sizeof(struct note) + record->misc)
		return NULL;
	*size = record->body.size - sizeof(struct note) - record->misc;
	return (const struct note *)record->body.at;
}

u64 record_lost_count(const struct record *record)
{
	const u64 *words = (const u64 *)record->body.at;
	size_t nr_words = record->body.size / sizeof(u64);

	if (record->type == PERF_RECORD_LOST_SAMPLES && nr_words >= 1)
		return words[0];
	if (record->type == PERF_RECORD_LOST && nr_words >= 2)
		return ((const struct lost_body *)words)->count;
	/* A loss of unknown size was at least one. */
	if (record->type == NOTE_LOSS && record->layout && nr_words >= 2 &&
	    words[1] <= LOSS_SIDE_BAND)
		return max(words[0], 1);
	return 0;
}
