// SPDX-License-Identifier: MIT
/*
 * pprof's profile.proto. It carries all names, lines and inlined frames, so pprof needs none of
 * the device's files. The fields of a message may come in any order, so each string, mapping,
 * function and location is written where it is first used.
 */
#include "host/export/export.h"
#include "host/export/gzip.h"
#include "host/export/numbering.h"
#include "host/export/protobuf.h"

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME = 9,
	PROFILE_DURATION = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
};
enum {
	VALUE_TYPE = 1,
	VALUE_UNIT
};
enum {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_TEXT,
	LABEL_NUMBER
};
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID
};
enum {
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_INLINE_FRAMES = 10
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_FILE = 4
};

/* Each table has its own bytes, since a message in one is open while another grows. */
struct table {
	GHashTable *numbers;
	GByteArray *bytes;
};

enum {
	STRINGS,
	MAPPINGS,
	FUNCTIONS,
	LOCATIONS,
	NR_TABLES
};

static const struct frame cut_frame = { .function = STACK_CUT_NAME, .plain = &cut_frame };

static unsigned int string_id(struct table *tables, const char *text)
{
	struct table *table = &tables[STRINGS];
	unsigned int id;

	if (number_key(table->numbers, text ?: "", &id))
		pb_string(table->bytes, PROFILE_STRING, text ?: "");
	return id - 1;
}

static unsigned int mapping_id(struct table *tables, const struct object *object)
{
	GByteArray *out = tables[MAPPINGS].bytes;
	unsigned int id;
	size_t start;

	if (!number_key(tables[MAPPINGS].numbers, object, &id))
		return id;
	start = pb_begin(out, PROFILE_MAPPING);
	pb_number(out, MAPPING_ID, id);
	pb_number(out, MAPPING_LIMIT, UINT64_MAX); /* addresses are offsets in the file */
	pb_number(out, MAPPING_FILE, string_id(tables, object->path));
	pb_number(out, MAPPING_BUILD_ID, string_id(tables, object->build_id));
	for (int field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
		pb_number(out, field, true);
	pb_end(out, start);
	return id;
}

static unsigned int function_id(struct table *tables, const struct frame *frame)
{
	GByteArray *out = tables[FUNCTIONS].bytes;
	unsigned int id;
	size_t start;

	if (!number_key(tables[FUNCTIONS].numbers, frame->plain, &id))
		return id;
	start = pb_begin(out, PROFILE_FUNCTION);
	pb_number(out, FUNCTION_ID, id);
	pb_number(out, FUNCTION_NAME, string_id(tables, frame->function));
	pb_number(out, FUNCTION_FILE, string_id(tables, frame->source));
	pb_end(out, start);
	return id;
}

/* A location is an address, with a line for each of the @count functions that are inlined there. */
static unsigned int location_id(struct table *tables, const struct frame *const *frames,
				unsigned int count)
{
	GByteArray *out = tables[LOCATIONS].bytes;
	unsigned int id;
	size_t start;

	if (!number_key(tables[LOCATIONS].numbers, frames[0], &id))
		return id;
	start = pb_begin(out, PROFILE_LOCATION);
	pb_number(out, LOCATION_ID, id);
	if (frames[0]->object)
		pb_number(out, LOCATION_MAPPING, mapping_id(tables, frames[0]->object));
	pb_number(out, LOCATION_ADDRESS, frames[0]->address);
	for (unsigned int i = 0; i < count; i++) {
		size_t line = pb_begin(out, LOCATION_LINE);

		pb_number(out, LINE_FUNCTION, function_id(tables, frames[i]));
		pb_number(out, LINE_NUMBER, frames[i]->line);
		pb_end(out, line);
	}
	pb_end(out, start);
	return id;
}

static void put_pair(GByteArray *out, unsigned int field, u64 first, unsigned int second_field,
		     u64 second)
{
	size_t start = pb_begin(out, field);

	pb_number(out, LABEL_KEY, first);
	pb_number(out, second_field, second);
	pb_end(out, start);
}

static void put_value_type(GByteArray *out, struct table *tables, unsigned int field,
			   const char *type, const char *unit)
{
	unsigned int type_id = string_id(tables, type);

	put_pair(out, field, type_id, VALUE_UNIT, string_id(tables, unit));
}

static void put_sample(GByteArray *out, struct table *tables, const struct profile_entry *entry)
{
	const struct stack *stack = entry->stack;
	size_t start = pb_begin(out, PROFILE_SAMPLE), list = pb_begin(out, SAMPLE_LOCATIONS);
	unsigned int comm = string_id(tables, entry->comm);

	for (unsigned int first = 0, last = 0; first < stack->depth; first = ++last) {
		while (stack->frames[last]->inlined && last + 1 < stack->depth)
			last++;
		pb_varint(out, location_id(tables, stack->frames + first, last - first + 1));
	}
	if (stack->end != STACK_WHOLE)
		pb_varint(out, location_id(tables, (const struct frame *[]){ &cut_frame }, 1));
	pb_end(out, list);

	pb_number(out, SAMPLE_VALUES, entry->samples);
	pb_number(out, SAMPLE_VALUES, entry->period);
	put_pair(out, SAMPLE_LABEL, string_id(tables, "comm"), LABEL_TEXT, comm);
	put_pair(out, SAMPLE_LABEL, string_id(tables, "pid"), LABEL_NUMBER, (s32)entry->pid);
	put_pair(out, SAMPLE_LABEL, string_id(tables, "tid"), LABEL_NUMBER, (s32)entry->tid);
	for_each_tag_in(tag, entry->tags) {
		unsigned int key = string_id(tables, tag_label(tag));

		put_pair(out, SAMPLE_LABEL, key, LABEL_TEXT, string_id(tables, tag->value));
	}
	pb_end(out, start);
}

static void put_profile(GByteArray *out, struct table *tables, const struct profile *profile,
			const struct profile_event *event)
{
	const char *unit = event->nanoseconds ? "nanoseconds" : "count";

	string_id(tables, NULL); /* string 0 must be empty */
	put_value_type(out, tables, PROFILE_SAMPLE_TYPE, "samples", "count");
	put_value_type(out, tables, PROFILE_SAMPLE_TYPE, event->name, unit);
	put_value_type(out, tables, PROFILE_PERIOD_TYPE, event->name, unit);
	pb_number(out, PROFILE_PERIOD, event->period / max(event->samples, 1));
	pb_number(out, PROFILE_TIME, profile->wall_time);
	pb_number(out, PROFILE_DURATION, profile->duration);
	for (guint i = 0; i < event->entries->len; i++)
		put_sample(out, tables, event->entries->pdata[i]);
}

static int write_pprof(const struct profile *profile, FILE *out)
{
	const struct profile_event *event = profile_main_event(profile);
	g_autoptr(GByteArray) message = g_byte_array_new();
	g_autoptr(GByteArray) packed = NULL;
	struct table tables[NR_TABLES];

	if (!event)
		return -ENODATA;
	for (int i = 0; i < NR_TABLES; i++)
		tables[i] = (struct table){ g_hash_table_new(NULL, NULL), g_byte_array_new() };
	put_profile(message, tables, profile, event);
	for (int i = 0; i < NR_TABLES; i++) {
		g_byte_array_append(message, tables[i].bytes->data, tables[i].bytes->len);
		g_byte_array_unref(tables[i].bytes);
		g_hash_table_unref(tables[i].numbers);
	}
	packed = gzip(message);
	fwrite(packed->data, 1, packed->len, out);
	return 0;
}

static const struct export_format pprof_format = {
	.name = "pprof",
	.suffix = ".pb.gz",
	.write_profile = write_pprof,
	.keys = PROFILE_COMM | PROFILE_PID | PROFILE_TID | PROFILE_ADDRESS | PROFILE_TAGS,
};
EXPORT_FORMAT(pprof_format);
