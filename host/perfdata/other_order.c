// SPDX-License-Identifier: MIT
/*
 * Nearly all of a record is 64-bit words. So a copy with each of those reversed can be parsed, and
 * that shows where the parts lie which are not: the pairs of 32 bits, and the fields of bytes.
 */
#include "host/perfdata/other_order.h"

#include "core/record/fields.h"

void perf_header_swap(struct perf_event_header *header)
{
	swap_numbers(&header->type, sizeof(header->type), sizeof(u32));
	swap_numbers(&header->misc, sizeof(header->misc) + sizeof(header->size), sizeof(u16));
}

/* Returns the record's size. */
static size_t reverse_words(void *to, const void *from, bool from_file)
{
	struct perf_event_header *header = memcpy(to, from, sizeof(*header));
	u16 size = from_file ? __builtin_bswap16(header->size) : header->size;

	perf_header_swap(header);
	memcpy(header + 1, (const u8 *)from + sizeof(*header), size - sizeof(*header));
	swap_numbers(header + 1, size - sizeof(*header), sizeof(u64));
	return size;
}

static void exchange_pairs(struct sample *sample)
{
	u32 pid = sample->pid, cpu = sample->cpu;

	sample->pid = sample->tid;
	sample->tid = pid;
	sample->cpu = sample->cpu_reserved;
	sample->cpu_reserved = cpu;
}

/* The payload's size has 32 bits, and reversing its word has put it into the other half. */
static void mend_payload_size(struct perf_event_header *header, const struct layout *layout)
{
	struct layout front = *layout;
	struct record record;
	u32 *halves;

	front.sample_type = 0;
	for (const struct field *field = sample_fields; field->shape != FIELD_RAW; field++)
		front.sample_type |= field->bits & layout->sample_type;
	if (record_parse(&record, header, &front) || record.body.size < sizeof(u64))
		return;
	halves = (u32 *)record.body.at;
	halves[0] = halves[1];
}

#define BYTE_FIELDS(record)                                                      \
	{                                                                        \
		&(record)->body, &(record)->sample.raw, &(record)->sample.stack, \
			&(record)->sample.aux                                    \
	}

void other_order_parse(struct other_order *scratch, struct record *record, const void *bytes,
		       const struct layout *layout)
{
	struct perf_event_header *header = (void *)scratch->words;
	struct bytes *fields[] = BYTE_FIELDS(record);

	reverse_words(header, bytes, true);
	if (header->type == PERF_RECORD_SAMPLE && layout && layout->sample_type & PERF_SAMPLE_RAW)
		mend_payload_size(header, layout);
	record_parse(record, header, layout);
	exchange_pairs(&record->sample);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i]->at)
			fields[i]->at = (const u8 *)bytes + (fields[i]->at - (u8 *)header);
	record_swap(record, scratch->room, !CPU_IS_BIG_ENDIAN);
}

size_t other_order_synthesize(struct other_order *scratch, struct record record, void *out)
{
	const struct bytes *fields[] = BYTE_FIELDS(&record), *raw = &record.sample.raw;
	const u8 *native = (const u8 *)scratch->words;
	size_t size;

	record_swap(&record, scratch->room, CPU_IS_BIG_ENDIAN);
	exchange_pairs(&record.sample);
	record_synthesize(&record, scratch->words);
	size = reverse_words(out, native, false);

	record_parse(&record, (const void *)native, record.layout);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i]->size)
			memcpy((u8 *)out + (fields[i]->at - native), fields[i]->at,
			       fields[i]->size);
	if (raw->at)
		store_ordered((u8 *)out + (raw->at - native) - sizeof(raw->size), raw->size,
			      sizeof(raw->size), !CPU_IS_BIG_ENDIAN);
	return size;
}
