// SPDX-License-Identifier: MIT
#include "host/perfdata/envelope_writer.h"

#include <stdlib.h>

#include "host/tracepoints/tracing_data.h"

#define ATTR_SIZE	   128 /* perf 6.1 refuses a longer one */
#define NAME_ALIGN	   64
#define CLOCK_DATA_VERSION 1

static void put(GByteArray *out, const void *bytes, size_t size)
{
	g_byte_array_append(out, bytes, size);
}

static void put_u32(GByteArray *out, u32 value)
{
	put(out, &value, sizeof(value));
}

static void put_u64(GByteArray *out, u64 value)
{
	put(out, &value, sizeof(value));
}

static size_t name_size(const char *name)
{
	return ALIGN_UP(strlen(name) + 1, NAME_ALIGN);
}

static void put_name(GByteArray *out, const char *name)
{
	static const u8 zeros[NAME_ALIGN];

	put(out, name, strlen(name));
	put(out, zeros, name_size(name) - strlen(name));
}

static void put_string(GByteArray *out, const char *text)
{
	put_u32(out, name_size(text));
	put_name(out, text);
}

static void put_attr(GByteArray *out, const struct perf_file_event *event)
{
	struct perf_event_attr attr = event->attr;

	attr.size = ATTR_SIZE;
	put(out, &attr, ATTR_SIZE);
}

static void put_ids(GByteArray *out, const struct perf_file_event *event)
{
	GHashTableIter ids;
	void *id;

	g_hash_table_iter_init(&ids, event->ids);
	while (g_hash_table_iter_next(&ids, &id, NULL))
		put(out, id, sizeof(u64));
}

void perf_file_add_build_id(struct perf_file *file, const char *path, bool kernel, struct bytes id)
{
	struct perf_build_id entry = {
		.header.misc = PERF_RECORD_MISC_BUILD_ID_SIZE |
			       (kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER),
		.header.size = sizeof(entry) + name_size(path),
		.pid = -1,
		.id_size = min(id.size, BUILD_ID_MAX),
	};

	if (!id.size || strlen(path) >= PATH_MAX || !g_hash_table_add(file->paths, g_strdup(path)))
		return;
	memcpy(entry.id, id.at, entry.id_size);
	put(file->build_ids, &entry, sizeof(entry));
	put_name(file->build_ids, path);
}

/* The writers of the feature sections. One that writes nothing leaves its feature out. */

static void put_tracing_data(GByteArray *out, const struct perf_file *file)
{
	g_autoptr(GByteArray)
		blob = tracing_data_build(file->session, TRACING_DATA_PERF, NULL, NULL);

	if (blob)
		put(out, blob->data, blob->len);
}

static void put_build_ids(GByteArray *out, const struct perf_file *file)
{
	put(out, file->build_ids->data, file->build_ids->len);
}

static void put_cpus(GByteArray *out, const struct perf_file *file)
{
	u32 count = strtoul(session_info(file->session, "cpus") ?: "1", NULL, 10);

	put_u32(out, max(count, file->nr_cpus)); /* configured */
	put_u32(out, count);			 /* online */
}

static void put_command_line(GByteArray *out, const struct perf_file *file)
{
	put_u32(out, 1);
	put_string(out, session_info(file->session, "command") ?: "mote");
}

static void put_events(GByteArray *out, const struct perf_file *file)
{
	put_u32(out, file->events->len);
	put_u32(out, ATTR_SIZE);
	for (guint i = 0; i < file->events->len; i++) {
		const struct perf_file_event *event = file->events->pdata[i];

		put_attr(out, event);
		put_u32(out, g_hash_table_size(event->ids));
		put_string(out, event->event->name);
		put_ids(out, event);
	}
}

static u16 leader_at(const struct perf_file *file, guint index)
{
	return ((const struct perf_file_event *)file->events->pdata[index])->event->leader;
}

static void put_groups(GByteArray *out, const struct perf_file *file)
{
	g_autoptr(GByteArray) groups = g_byte_array_new();
	u32 count = 0;

	for (guint first = 0, end = 0; first < file->events->len; first = end) {
		while (end < file->events->len && leader_at(file, end) == leader_at(file, first))
			end++;
		if (end - first == 1)
			continue;
		put_string(groups, "{anon_group}");
		put_u32(groups, first);
		put_u32(groups, end - first);
		count++;
	}
	if (count) {
		put_u32(out, count);
		put(out, groups->data, groups->len);
	}
}

static void put_sample_times(GByteArray *out, const struct perf_file *file)
{
	put_u64(out, file->session->totals.first_time);
	put_u64(out, file->session->totals.last_time);
}

static void put_clock(GByteArray *out, const struct perf_file *file)
{
	const struct perf_file_event *first = file->events->pdata[0];
	u64 time = file->session->totals.first_time;
	u64 wall = session_wall_time(file->session, time);

	if (!wall || !first->attr.use_clockid)
		return;
	put_u32(out, CLOCK_DATA_VERSION);
	put_u32(out, first->attr.clockid);
	put_u64(out, wall);
	put_u64(out, time);
}

/* In the order of their bits. Each is an info line of the recording, or has a writer. */
static const struct feature {
	enum perf_feature bit;
	const char *info;
	void (*put)(GByteArray *out, const struct perf_file *file);
} features[] = {
	{ FEATURE_TRACING_DATA, .put = put_tracing_data },
	{ FEATURE_BUILD_ID, .put = put_build_ids },
	{ FEATURE_HOSTNAME, .info = "hostname" },
	{ FEATURE_OSRELEASE, .info = "release" },
	{ FEATURE_ARCH, .info = "machine" },
	{ FEATURE_NRCPUS, .put = put_cpus },
	{ FEATURE_CMDLINE, .put = put_command_line },
	{ FEATURE_EVENT_DESC, .put = put_events },
	{ FEATURE_GROUP_DESC, .put = put_groups },
	{ FEATURE_SAMPLE_TIME, .put = put_sample_times },
	{ FEATURE_CLOCK_DATA, .put = put_clock },
};

static void put_tail(const struct perf_file *file, struct envelope *envelope)
{
	struct perf_file_header *header = &envelope->header;
	g_autoptr(GByteArray) sections = g_byte_array_new();
	struct perf_section table[ARRAY_SIZE(features)];
	size_t count = 0;

	for (const struct feature *at = features; at < features + ARRAY_SIZE(features); at++) {
		u64 start = sections->len;

		if (at->put)
			at->put(sections, file);
		else if (session_info(file->session, at->info))
			put_string(sections, session_info(file->session, at->info));
		if (sections->len == start)
			continue;
		header->features[0] |= BIT(at->bit);
		table[count++] = (struct perf_section){ start, sections->len - start };
	}
	for (size_t i = 0; i < count; i++)
		table[i].offset += header->data.offset + header->data.size + count * sizeof(*table);
	put(envelope->tail, table, count * sizeof(*table));
	put(envelope->tail, sections->data, sections->len);
}

void perf_file_envelope(const struct perf_file *file, struct envelope *envelope)
{
	struct perf_file_header *header = &envelope->header;
	g_autoptr(GByteArray) attrs = g_byte_array_new();
	GByteArray *head = g_byte_array_set_size(envelope->head, sizeof(*header));

	for (guint i = 0; i < file->events->len; i++) {
		u64 start = head->len;

		put_ids(head, file->events->pdata[i]);
		put_attr(attrs, file->events->pdata[i]);
		put_u64(attrs, start);
		put_u64(attrs, head->len - start);
	}
	memcpy(header->magic, envelope->is_big ? PERF_MAGIC_BIG : PERF_MAGIC,
	       sizeof(header->magic));
	header->size = sizeof(*header);
	header->attr_size = ATTR_SIZE + sizeof(struct perf_section);
	header->attrs = (struct perf_section){ head->len, attrs->len };
	put(head, attrs->data, attrs->len);
	header->data = (struct perf_section){ head->len, file->data_size };

	put_tail(file, envelope);
	envelope_write_header(envelope);
}
