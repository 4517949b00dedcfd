// SPDX-License-Identifier: MIT
#include "host/perfdata/envelope.h"

void envelope_init(struct envelope *envelope)
{
	*envelope = (struct envelope){
		.head = g_byte_array_sized_new(sizeof(envelope->header)),
		.tail = g_byte_array_sized_new(sizeof(struct perf_section)),
		.is_big = CPU_IS_BIG_ENDIAN,
		.long_size = sizeof(long),
	};
}

void envelope_clear(struct envelope *envelope)
{
	g_byte_array_unref(envelope->head);
	g_byte_array_unref(envelope->tail);
}

static size_t header_size(const struct envelope *envelope)
{
	return min(min(envelope->header.size, sizeof(envelope->header)), envelope->head->len);
}

/* The oldest magic is the same in both orders, but no header is that large. */
static bool is_big_endian(const struct perf_file_header *start)
{
	if (memcmp(start->magic, PERF_MAGIC_OLD, sizeof(start->magic)) != 0)
		return !memcmp(start->magic, PERF_MAGIC_BIG, sizeof(start->magic));
	return be64toh(start->size) < le64toh(start->size);
}

static void swap_sizes(const struct envelope *envelope, struct perf_file_header *header)
{
	const size_t from = offsetof(struct perf_file_header, size);

	if (envelope->is_big != CPU_IS_BIG_ENDIAN)
		swap_numbers((u8 *)header + from,
			     offsetof(struct perf_file_header, features) - from, sizeof(u64));
}

/* Between the file's longs and little-endian, where their size makes no difference. */
static void swap_features(const struct envelope *envelope, struct perf_file_header *header)
{
	if (envelope->is_big)
		swap_numbers(header->features, sizeof(header->features), envelope->long_size);
}

/* Nothing says how long perf's longs were, but it always writes the host's name. */
void envelope_read_header(struct envelope *envelope)
{
	struct perf_file_header *header = &envelope->header;
	const u8 *features = (const u8 *)header->features;

	memset(header, 0, sizeof(*header));
	memcpy(header, envelope->head->data, min(envelope->head->len, PERF_PIPE_HEADER_SIZE));
	envelope->is_big = is_big_endian(header);
	swap_sizes(envelope, header);
	if (header->size <= PERF_PIPE_HEADER_SIZE)
		return;
	memcpy(header, envelope->head->data, header_size(envelope));
	swap_sizes(envelope, header);

	envelope->long_size = sizeof(u64);
	if (!(features[sizeof(u64) - 1] & BIT(FEATURE_HOSTNAME)) &&
	    features[sizeof(u32) - 1] & BIT(FEATURE_HOSTNAME))
		envelope->long_size = sizeof(u32);
	swap_features(envelope, header);
	swap_le(header->features, sizeof(header->features), sizeof(u64));
}

void envelope_write_header(struct envelope *envelope)
{
	struct perf_file_header header = envelope->header;

	swap_le(header.features, sizeof(header.features), sizeof(u64));
	swap_features(envelope, &header);
	swap_sizes(envelope, &header);
	memcpy(envelope->head->data, &header, header_size(envelope));
}

static u64 tail_offset(const struct envelope *envelope)
{
	return envelope->header.data.offset + envelope->header.data.size;
}

struct cursor envelope_section(const struct envelope *envelope, struct perf_section section)
{
	bool in_tail = section.offset >= tail_offset(envelope) && envelope->header.data.size;
	const GByteArray *part = in_tail ? envelope->tail : envelope->head;
	struct cursor cursor = { part->data, part->len, envelope->is_big };

	take(&cursor, section.offset - (in_tail ? tail_offset(envelope) : 0));
	return take(&cursor, section.size);
}

static struct perf_section take_section(struct cursor *cursor)
{
	struct perf_section section = { .offset = take_u64(cursor) };

	section.size = take_u64(cursor);
	return section;
}

/* The table opens the tail, with an entry for each bit that is set. */
static bool find_feature(const struct envelope *envelope, unsigned int feature,
			 struct perf_section *section)
{
	struct cursor table = { envelope->tail->data, envelope->tail->len, envelope->is_big };

	if (!perf_has_feature(&envelope->header, feature))
		return false;
	for (unsigned int bit = 0; bit <= feature; bit++)
		if (perf_has_feature(&envelope->header, bit))
			*section = take_section(&table);
	return !table.overrun && !envelope_section(envelope, *section).overrun;
}

struct cursor envelope_feature(const struct envelope *envelope, unsigned int feature)
{
	struct perf_section section = { 0 };

	if (!find_feature(envelope, feature, &section))
		section.size = UINT64_MAX;
	return envelope_section(envelope, section);
}

/* The inverse of take_u64(). */
static void overwrite(struct cursor *cursor, u64 value)
{
	struct cursor place = take(cursor, sizeof(value));

	store_ordered((u8 *)place.at, value, place.left, place.is_big);
}

static void overwrite_section(struct cursor *cursor, struct perf_section section)
{
	overwrite(cursor, section.offset);
	overwrite(cursor, section.size);
}

static void refit_aux_index(struct envelope *envelope, const GArray *offsets)
{
	struct cursor index = envelope_feature(envelope, FEATURE_AUXTRACE);

	if (take_u64(&index) != offsets->len)
		return;
	for (guint i = 0; i < offsets->len; i++) {
		overwrite(&index, g_array_index(offsets, u64, i));
		take_u64(&index);
	}
}

static struct perf_section moved(const struct envelope *envelope, struct perf_section section,
				 u64 data_size)
{
	if (envelope->header.data.size && section.offset >= tail_offset(envelope))
		section.offset += data_size - envelope->header.data.size;
	return section;
}

/* perf inject puts the attrs and their ids after the records. */
static void refit_ids(struct envelope *envelope, u64 data_size)
{
	struct cursor attrs = envelope_section(envelope, envelope->header.attrs);

	while (attrs.left && envelope->header.attr_size > sizeof(struct perf_section)) {
		struct cursor place, entry;
		struct perf_section ids;

		take(&attrs, envelope->header.attr_size - sizeof(ids));
		place = entry = take(&attrs, sizeof(ids));
		ids = moved(envelope, take_section(&entry), data_size);
		overwrite_section(&place, ids);
	}
}

void envelope_refit(struct envelope *envelope, u64 data_size, const GArray *aux_offsets)
{
	struct perf_file_header header = envelope->header;
	struct perf_section table[PERF_FEATURE_BITS], section;
	struct cursor place = { envelope->tail->data, envelope->tail->len, envelope->is_big };
	size_t count = 0;

	if (data_size != header.data.size) {
		refit_aux_index(envelope, aux_offsets);
		refit_ids(envelope, data_size);
	}
	for (unsigned int bit = 0; bit < PERF_FEATURE_BITS; bit++) {
		if (find_feature(envelope, bit, &section))
			table[count++] = moved(envelope, section, data_size);
		else
			header.features[bit / 64] &= ~BIT(bit % 64);
	}
	for (size_t i = 0; i < count; i++)
		overwrite_section(&place, table[i]);

	header.attrs = moved(envelope, header.attrs, data_size);
	header.data.size = data_size;
	envelope->header = header;
	envelope_write_header(envelope);
}
