// SPDX-License-Identifier: MIT
/* A record to bytes: the inverse of parse.c. One walk serves to measure and to write. */
#include <string.h>

#include "core/record/fields.h"

struct writer {
	u8 *out; /* NULL to only measure */
	size_t size;
};

static void put(struct writer *writer, const void *bytes, size_t size)
{
	if (writer->out && size)
		memcpy(writer->out + writer->size, bytes, size);
	writer->size += size;
}

static void put_word(struct writer *writer, u64 word)
{
	put(writer, &word, sizeof(word));
}

static void put_words(struct writer *writer, struct words words)
{
	put(writer, words.at, words.nr * sizeof(u64));
}

static void put_stack(struct writer *writer, const struct sample *sample)
{
	size_t room = min(sample->stack_size, RECORD_MAX), kept = min(sample->stack.size, room);

	put_word(writer, sample->stack_size);
	if (!room)
		return;
	put(writer, sample->stack.at, kept);
	if (writer->out)
		memset(writer->out + writer->size, 0, room - kept);
	writer->size += room - kept;
	put_word(writer, sample->stack_used);
}

static void put_field(struct writer *writer, const struct field *field, const struct sample *sample)
{
	switch (field->shape) {
	case FIELD_WORD:
		put(writer, (const char *)sample + field->offset, sizeof(u64));
		break;
	case FIELD_READ:
		put_words(writer, sample->read);
		break;
	case FIELD_CHAIN:
		put_word(writer, sample->chain.nr);
		put_words(writer, sample->chain);
		break;
	case FIELD_RAW:
		put(writer, &sample->raw.size, sizeof(u32));
		put(writer, sample->raw.at, sample->raw.size);
		break;
	case FIELD_BRANCHES:
		put_word(writer, sample->nr_branches);
		put_words(writer, sample->branches);
		break;
	case FIELD_USER_REGS:
		put_word(writer, sample->user_abi);
		put_words(writer, sample->user_regs);
		break;
	case FIELD_STACK:
		put_stack(writer, sample);
		break;
	case FIELD_INTR_REGS:
		put_word(writer, sample->intr_abi);
		put_words(writer, sample->intr_regs);
		break;
	default:
		put_word(writer, sample->aux.size);
		put(writer, sample->aux.at, sample->aux.size);
	}
}

size_t record_synthesize(const struct record *record, void *out)
{
	struct writer writer = { out, sizeof(struct perf_event_header) };
	struct perf_event_header header = { record->type, record->misc, 0 };
	bool fields_first = record->type == PERF_RECORD_SAMPLE;
	u32 bits = record_field_bits(record);

	if (!fields_first)
		put(&writer, record->body.at, record->body.size);
	for (const struct field *field = record_fields(record); field->bits; field++)
		if (bits & field->bits)
			put_field(&writer, field, &record->sample);
	if (fields_first)
		put(&writer, record->body.at, record->body.size);

	header.size = writer.size;
	if (out)
		memcpy(out, &header, sizeof(header));
	return writer.size;
}

size_t record_size(const struct record *record)
{
	return record_synthesize(record, NULL);
}
