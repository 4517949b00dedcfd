// SPDX-License-Identifier: MIT
#include "host/perfdata/catalog.h"

#include "core/codec/record_swap.h"
#include "core/event/names.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/tracepoint/tracepoint.h"
#include "host/tracepoints/tep.h"
#include "host/tracepoints/tracing_data.h"

#define NAME_LENGTH_MAX 256
/* Longer formats are passed over. The kernel's longest have about 12 KiB. */
#define FORMAT_MAX (64 * KIB)

struct entry {
	struct event event;
	char *name;
	GArray *ids; /* little-endian */
	char *format;
	struct tracepoint tracepoint;
	struct tracepoint_store store;
};

struct catalog {
	const char *file_name;
	struct stream *stream;
	GPtrArray *entries;
	GTree *by_id; /* not a hash table, as a hostile file chooses the keys */
	size_t nr_ids;
	guint described;
	unsigned int long_size; /* the kernel's, by its first header_page */
};

static void entry_free(void *data)
{
	struct entry *entry = data;

	g_free(entry->name);
	g_array_unref(entry->ids);
	g_free(entry->format);
	g_free(entry->store.fields);
	g_free(entry->store.names);
	g_free(entry);
}

static int compare_ids(const void *a, const void *b, void *unused)
{
	return memcmp(a, b, sizeof(u64));
}

struct catalog *catalog_new(const char *file_name, struct stream *stream)
{
	struct catalog *catalog = g_new0(struct catalog, 1);

	catalog->file_name = file_name;
	catalog->stream = stream;
	catalog->entries = g_ptr_array_new_with_free_func(entry_free);
	catalog->by_id = g_tree_new_full(compare_ids, NULL, g_free, NULL);
	return catalog;
}

void catalog_free(struct catalog *catalog)
{
	g_tree_unref(catalog->by_id);
	g_ptr_array_unref(catalog->entries);
	g_free(catalog);
}

static struct entry *entry_at(const struct catalog *catalog, u64 index)
{
	return index < catalog->entries->len ? catalog->entries->pdata[index] : NULL;
}

int catalog_add_ids(struct catalog *catalog, u64 index, struct cursor ids)
{
	struct entry *entry = entry_at(catalog, index);

	catalog->nr_ids += ids.left / sizeof(u64);
	if (catalog->nr_ids > CATALOG_IDS_MAX)
		return fail(EFBIG, "%s has more than %u event ids", catalog->file_name,
			    CATALOG_IDS_MAX);
	while (entry && ids.left >= sizeof(u64)) {
		u64 id = take_u64(&ids);
		u64 stored = htole64(id);

		g_array_append_val(entry->ids, stored);
		g_tree_replace(catalog->by_id, g_memdup2(&id, sizeof(id)), entry);
	}
	return 0;
}

static u16 flags_of(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY)
		return NOTE_EVENT_HIDDEN;
	return attr->freq || attr->sample_period > 1 ? NOTE_EVENT_PROFILE : 0;
}

int catalog_add(struct catalog *catalog, struct cursor attr, struct cursor ids)
{
	guint index = catalog->entries->len;
	struct entry *entry;
	struct event *event;

	if (index == EVENTS_MAX)
		return fail(EFBIG, "%s has more than %u events", catalog->file_name, EVENTS_MAX);
	if (attr.left < PERF_ATTR_SIZE_FIRST || ids.overrun)
		return fail(EBADMSG, "%s is damaged: the description of event %u is cut off",
			    catalog->file_name, index);

	entry = g_new0(struct entry, 1);
	entry->ids = g_array_new(false, false, sizeof(u64));
	g_ptr_array_add(catalog->entries, entry);
	event = &entry->event;
	memcpy(&event->attr, attr.at, min(attr.left, sizeof(event->attr)));
	if (attr.is_big != CPU_IS_BIG_ENDIAN)
		attr_swap(&event->attr, sizeof(event->attr), attr.is_big);
	event->attr.size = sizeof(event->attr);
	event->leader = index;
	event->flags = flags_of(&event->attr);
	if (layout_init(&event->layout, &event->attr, index))
		return fail(EOPNOTSUPP,
			    "%s has sample fields that are newer than Linux 6.12\n"
			    "event %u has sample_type 0x%llx and read_format 0x%llx",
			    catalog->file_name, index, event->attr.sample_type,
			    event->attr.read_format);
	return catalog_add_ids(catalog, index, ids);
}

void catalog_read_names(struct catalog *catalog, struct cursor section)
{
	u32 count = take_u32(&section), attr_size = take_u32(&section);

	for (u32 i = 0; i < min(count, catalog->entries->len); i++) {
		struct entry *entry = entry_at(catalog, i);
		const char *name;
		u64 nr_ids;

		take(&section, attr_size);
		nr_ids = take_u32(&section);
		name = take_padded_string(&section);
		take(&section, nr_ids * sizeof(u64));
		if (section.overrun)
			return;
		if (*name && !entry->name)
			entry->name = g_strndup(name, min(strlen(name), NAME_LENGTH_MAX));
	}
}

void catalog_read_groups(struct catalog *catalog, struct cursor section)
{
	u64 next = 0;

	for (u32 count = take_u32(&section); count && !section.overrun; count--) {
		u64 leader, end;

		take_padded_string(&section);
		leader = take_u32(&section);
		end = leader + take_u32(&section);
		for (next = max(next, leader); next < end && entry_at(catalog, next); next++)
			entry_at(catalog, next)->event.leader = leader;
	}
}

/* With the format, the encoder codes the event's payloads field by field. */
static void set_format(const struct catalog *catalog, struct entry *entry, const char *system,
		       struct bytes text)
{
	const char *name = entry->format = g_strndup((const char *)text.at, text.size);

	entry->store = (struct tracepoint_store){
		.fields = g_new(struct tracepoint_field, TRACEPOINT_MAX_FIELDS),
		.max_fields = TRACEPOINT_MAX_FIELDS,
		.names = g_malloc(text.size),
		.max_names = text.size,
	};
	if (!tracepoint_parse(&entry->tracepoint, entry->format, &entry->store))
		entry->event.layout.tracepoint = &entry->tracepoint;
	tracepoint_set_long_size(&entry->store, catalog->long_size ?: sizeof(u64));
	if (!entry->name && scan_literal(&name, "name: "))
		entry->name = g_strdup_printf("%.*s:%.*s", NAME_LENGTH_MAX, system,
					      (int)strcspn(name, "\n"), name);
}

static void take_tracing_file(void *context, const char *name, u32 id, struct bytes text)
{
	struct catalog *catalog = context;

	if (text.size > FORMAT_MAX)
		return;
	if (!id && g_str_has_prefix(name, "header_"))
		stream_file(catalog->stream, name, text.at, text.size);
	if (!id && !strcmp(name, "header_page") && text.size && !catalog->long_size)
		catalog->long_size = long_size_of_page(text);
	for (guint i = catalog->described; i < catalog->entries->len; i++) {
		struct entry *entry = entry_at(catalog, i);
		const struct perf_event_attr *attr = &entry->event.attr;

		if (id && attr->type == PERF_TYPE_TRACEPOINT && attr->config == id &&
		    !entry->format)
			set_format(catalog, entry, name, text);
	}
}

void catalog_read_formats(struct catalog *catalog, struct cursor section)
{
	tracing_data_each_file((struct bytes){ section.at, section.left }, take_tracing_file,
			       catalog);
}

/* A killed perf has not written the names, and simpleperf has its own place for them. */
static void add_name(GString *text, const struct entry *entry)
{
	const struct perf_event_attr *attr = &entry->event.attr;
	BUF(generic, EVENT_NAME_MAX);

	if (entry->name || event_generic_name(attr->type, attr->config, &generic))
		g_string_append(text, entry->name ?: generic.text);
	else
		g_string_append_printf(text, "%u/config=0x%llx/", attr->type, attr->config);
}

static void describe(const struct entry *entry, struct stream *stream)
{
	const struct event *event = &entry->event;
	g_autoptr(GString) data = g_string_new_len((const char *)&event->attr, sizeof(event->attr));
	g_autofree char *ids = g_strdup_printf("ids/%u", event->layout.event);
	g_autofree char *format = g_strdup_printf("format/%u", event->layout.event);

	add_name(data, entry);
	stream_note(stream, NOTE_EVENT, event->layout.event, event->leader | event->flags << 16,
		    data->str, data->len);
	stream_file(stream, ids, entry->ids->data, entry->ids->len * sizeof(u64));
	if (entry->format)
		stream_file(stream, format, entry->format, strlen(entry->format));
}

void catalog_describe(struct catalog *catalog)
{
	while (catalog->described < catalog->entries->len)
		describe(entry_at(catalog, catalog->described++), catalog->stream);
}

/* All events of a file have their ids in the same place. Records that perf made up have id 0. */
static u64 id_of(u32 type, struct cursor body, const struct layout *first)
{
	int count = body.left / sizeof(u64), at;

	if (type == PERF_RECORD_SAMPLE)
		at = perf_sample_id_position(first->sample_type);
	else
		at = first->sample_id_all ? count - perf_trailer_id_position(first->sample_type) :
					    -1;
	take(&body, at < 0 ? UINT64_MAX : at * sizeof(u64));
	return take_u64(&body);
}

const struct layout *catalog_layout(const struct catalog *catalog, u32 type, struct cursor body)
{
	const struct entry *first = entry_at(catalog, 0), *entry;
	u64 id;

	if (!first)
		return NULL;
	id = catalog->entries->len > 1 ? id_of(type, body, &first->event.layout) : 0;
	entry = id ? g_tree_lookup(catalog->by_id, &id) : first;
	if (entry)
		return &entry->event.layout;
	return type == PERF_RECORD_SAMPLE ? NULL : &first->event.layout;
}
