// SPDX-License-Identifier: MIT
/* Bytes to a record. Every step is checked against the record's end. */
#include <string.h>

#include "core/record/fields.h"

/* Once it has failed it stays at the end, so that a caller need check only once. */
struct cursor {
	const u8 *at, *end;
	bool failed;
};

static HOT_INLINE struct bytes take_bytes(struct cursor *cursor, u64 size)
{
	struct bytes bytes = { cursor->at, size };

	if (size > (size_t)(cursor->end - cursor->at)) {
		cursor->failed = true;
		cursor->at = cursor->end;
		return (struct bytes){ 0 };
	}
	cursor->at += size;
	return bytes;
}

static HOT_INLINE struct words take_words(struct cursor *cursor, u64 nr)
{
	struct bytes bytes = take_bytes(cursor, min(nr, RECORD_MAX) * sizeof(u64));

	return (struct words){ (const u64 *)bytes.at, bytes.size / sizeof(u64) };
}

static HOT_INLINE u64 take_word(struct cursor *cursor)
{
	struct bytes word = take_bytes(cursor, sizeof(u64));

	return word.size ? *(const u64 *)word.at : 0;
}

/* The kernel pads so that the next field is aligned; anything else is not its doing. */
static HOT_INLINE struct bytes take_padded(struct cursor *cursor, u64 size)
{
	struct bytes bytes = take_bytes(cursor, size);

	if ((uintptr_t)cursor->at % sizeof(u64))
		take_bytes(cursor, RECORD_MAX);
	return bytes;
}

static unsigned int count_bits(u64 bits)
{
	unsigned int count = 0;

	for (; bits; bits &= bits - 1)
		count++;
	return count;
}

static struct words take_read(struct cursor *cursor, unsigned int format)
{
	unsigned int times = count_bits(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	unsigned int per_value = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	struct cursor ahead = *cursor;
	u64 members;

	if (!(format & PERF_FORMAT_GROUP))
		return take_words(cursor, times + per_value);
	members = take_word(&ahead);
	return take_words(cursor, 1 + times + min(members, RECORD_MAX) * per_value);
}

static HOT_INLINE struct bytes take_raw(struct cursor *cursor)
{
	struct bytes size = take_bytes(cursor, sizeof(u32));

	return take_padded(cursor, size.at ? *(const u32 *)size.at : 0);
}

static HOT_INLINE void take_user_regs(struct cursor *cursor, struct record *record)
{
	struct sample *sample = &record->sample;

	sample->user_abi = take_word(cursor);
	sample->user_regs = take_words(cursor, sample->user_abi ? record->layout->nr_user_regs : 0);
}

static void take_rare_field(struct cursor *cursor, enum field_shape shape, struct record *record,
			    bool bare_branches)
{
	const struct layout *layout = record->layout;
	struct sample *sample = &record->sample;
	u64 words;

	switch (shape) {
	case FIELD_READ:
		sample->read = take_read(cursor, layout->read_format);
		break;
	case FIELD_RAW:
		sample->raw = take_raw(cursor);
		break;
	case FIELD_BRANCHES:
		sample->nr_branches = take_word(cursor);
		words = min(sample->nr_branches, RECORD_MAX);
		words *= WORDS_PER_BRANCH + layout->branch_counters;
		words += layout->branch_hw_index && (words || !bare_branches);
		sample->branches = take_words(cursor, words);
		break;
	case FIELD_USER_REGS:
		take_user_regs(cursor, record);
		break;
	case FIELD_STACK:
		sample->stack_size = take_word(cursor);
		sample->stack = take_padded(cursor, sample->stack_size);
		sample->stack_used = sample->stack_size ? take_word(cursor) : 0;
		break;
	case FIELD_INTR_REGS:
		sample->intr_abi = take_word(cursor);
		sample->intr_regs = take_words(cursor, sample->intr_abi ? layout->nr_intr_regs : 0);
		break;
	default:
		sample->aux = take_padded(cursor, take_word(cursor));
	}
}

static void take_fields(struct cursor *cursor, struct record *record, bool bare_branches)
{
	u32 bits = record_field_bits(record);

	for (const struct field *field = record_fields(record); bits && field->bits; field++) {
		u64 word;

		if (!(bits & field->bits))
			continue;
		bits &= ~field->bits;
		if (field->shape == FIELD_WORD) {
			word = take_word(cursor);
			memcpy((char *)&record->sample + field->offset, &word, sizeof(word));
		} else if (field->shape == FIELD_CHAIN) {
			record->sample.chain = take_words(cursor, take_word(cursor));
		} else if (HAS_RARE_FIELDS) {
			take_rare_field(cursor, field->shape, record, bare_branches);
		}
	}
}

static ALWAYS_INLINE void take_if(struct cursor *cursor, bool is_there, void *word)
{
	if (is_there)
		*(u64 *)word = take_word(cursor);
}

#define USUAL_FIELDS \
	((BASIC_FIELDS & ~PERF_SAMPLE_STREAM_ID) | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_USER)

/* In pieces that a compiler stores directly, where it would call a loop for the whole. */
static ALWAYS_INLINE void clear(struct sample *sample)
{
#pragma GCC unroll 4
	for (size_t at = 0; at < sizeof(*sample); at += 64)
		memset((u8 *)sample + at, 0, min(sizeof(*sample) - at, 64));
}

/* What parse_sample() does, in a third of the instructions. */
static ALWAYS_INLINE bool parse_usual(struct record *record, struct cursor cursor, u32 bits)
{
	struct sample *sample = &record->sample;

	take_if(&cursor, bits & PERF_SAMPLE_IDENTIFIER, &sample->identifier);
	take_if(&cursor, bits & PERF_SAMPLE_IP, &sample->ip);
	take_if(&cursor, bits & PERF_SAMPLE_TID, &sample->pid);
	take_if(&cursor, bits & PERF_SAMPLE_TIME, &sample->time);
	take_if(&cursor, bits & PERF_SAMPLE_ID, &sample->id);
	take_if(&cursor, bits & PERF_SAMPLE_CPU, &sample->cpu);
	take_if(&cursor, bits & PERF_SAMPLE_PERIOD, &sample->period);
	if (bits & PERF_SAMPLE_CALLCHAIN)
		sample->chain = take_words(&cursor, take_word(&cursor));
	if (bits & PERF_SAMPLE_RAW)
		sample->raw = take_raw(&cursor);
	if (bits & PERF_SAMPLE_REGS_USER)
		take_user_regs(&cursor, record);
	record->body = (struct bytes){ cursor.at, cursor.end - cursor.at };
	return !cursor.failed;
}

static bool parse_sample(struct record *record, const struct cursor *start)
{
	struct cursor cursor = *start;

	take_fields(&cursor, record, false);
	/* A sample that has no branch data lacks hw_idx too, and only its size gives that away. */
	if (HAS_RARE_FIELDS && record->layout->branch_hw_index && !record->sample.nr_branches &&
	    (cursor.failed || cursor.at != cursor.end)) {
		cursor = *start;
		take_fields(&cursor, record, true);
	}
	record->body = take_bytes(&cursor, cursor.end - cursor.at);
	return !cursor.failed;
}

static bool parse_sideband(struct record *record, struct cursor *cursor)
{
	size_t trailer = count_bits(record_field_bits(record)) * sizeof(u64);

	record->body = take_padded(cursor, (u64)(cursor->end - cursor->at) - trailer);
	take_fields(cursor, record, false);
	return !cursor->failed;
}

static NOINLINE int parse_any(struct record *record, const struct perf_event_header *header,
			      const struct layout *layout)
{
	size_t size = max(header->size, sizeof(*header)) - sizeof(*header);
	const u8 *payload = (const u8 *)(header + 1);
	struct cursor cursor = { payload, payload + size, false };
	bool opaque = !layout || header->type >= PERF_RECORD_USER_TYPE_START;

	record->type = header->type;
	record->misc = header->misc;
	record->layout = layout;
	record->sample = (struct sample){ 0 };
	if (!opaque && (header->type == PERF_RECORD_SAMPLE ? parse_sample(record, &cursor) :
							     parse_sideband(record, &cursor)))
		return 0;

	record->layout = NULL;
	record->body = (struct bytes){ payload, size };
	record->sample = (struct sample){ 0 };
	return opaque && header->size >= sizeof(*header) ? 0 : -EBADMSG;
}

int record_parse(struct record *record, const struct perf_event_header *header,
		 const struct layout *layout)
{
	struct cursor cursor = { (const u8 *)(header + 1), (const u8 *)header + header->size };

	if (!IS_ENABLED(CONFIG_OPTIMIZE_HOT) || header->type != PERF_RECORD_SAMPLE || !layout ||
	    layout->sample_type & ~USUAL_FIELDS || header->size < sizeof(*header))
		return parse_any(record, header, layout);
	record->type = header->type;
	record->misc = header->misc;
	record->layout = layout;
	clear(&record->sample);
	return parse_usual(record, cursor, layout->sample_type) ? 0 :
								  parse_any(record, header, layout);
}

int layout_init(struct layout *layout, const struct perf_event_attr *attr, u16 event)
{
	layout->sample_type = attr->sample_type;
	layout->event = event;
	layout->read_format = attr->read_format;
	layout->nr_user_regs = count_bits(attr->sample_regs_user);
	layout->nr_intr_regs = count_bits(attr->sample_regs_intr);
	layout->branch_hw_index = attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX;
	layout->branch_counters = attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS;
	layout->sample_id_all = attr->sample_id_all;
	if (attr->sample_type >= PERF_SAMPLE_MAX || attr->read_format >= PERF_FORMAT_MAX)
		return -EOPNOTSUPP;
	return 0;
}

const char *record_string(const struct record *record, size_t offset)
{
	const char *text;

	if (offset >= record->body.size)
		return NULL;
	text = (const char *)record->body.at + offset;
	return memchr(text, '\0', record->body.size - offset) ? text : NULL;
}
