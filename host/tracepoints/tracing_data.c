// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/lib/byte_order.h"
#include "core/lib/scan.h"
#include "core/tracepoint/tracepoint.h"
#include "host/tracepoints/tep.h"
#include "host/tracepoints/tracing_data.h"

#define MAGIC	      "\x17\x08\x44tracing"
#define FTRACE_SYSTEM "ftrace"

static const char *const headers[] = { "header_page", "header_event" };

static void put_number(GByteArray *blob, u64 value, size_t size)
{
	u8 bytes[sizeof(value)];

	store_bytes(bytes, value, size);
	g_byte_array_append(blob, bytes, size);
}

static void put_string(GByteArray *blob, const char *text)
{
	g_byte_array_append(blob, (const u8 *)text, strlen(text) + 1);
}

static void put_file(GByteArray *blob, struct bytes file, size_t length_size)
{
	put_number(blob, file.size, length_size);
	g_byte_array_append(blob, file.at, file.size);
}

static void put_text(GByteArray *blob, const char *text, size_t length_size)
{
	put_file(blob, (struct bytes){ (const u8 *)text, text ? strlen(text) : 0 }, length_size);
}

/* The events that have a format, one for each id. */
static GPtrArray *distinct_tracepoints(const struct session *session)
{
	g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
	GPtrArray *events = g_ptr_array_new();

	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct tracepoint *tracepoint = session->events[i].layout.tracepoint;

		if (tracepoint && g_hash_table_add(ids, GUINT_TO_POINTER(tracepoint->id)))
			g_ptr_array_add(events, &session->events[i]);
	}
	return events;
}

/* Moves the events of @system out of @events, and writes their number and formats. */
static void put_system(GByteArray *blob, const struct session *session, GPtrArray *events,
		       const char *system)
{
	size_t count_at = blob->len;
	u32 count = 0;

	put_number(blob, 0, sizeof(count));
	for (unsigned int i = 0; i < events->len;) {
		if (strcmp(event_system(events->pdata[i]), system)) {
			i++;
			continue;
		}
		put_file(blob, event_format(session, g_ptr_array_steal_index(events, i)),
			 sizeof(u64));
		count++;
	}
	memcpy(blob->data + count_at, &count, sizeof(count));
}

static void put_systems(GByteArray *blob, const struct session *session, GPtrArray *events)
{
	size_t count_at = blob->len;
	u32 count = 0;

	put_number(blob, 0, sizeof(count));
	for (; events->len; count++) {
		const char *system = event_system(events->pdata[0]);

		put_string(blob, system);
		put_system(blob, session, events, system);
	}
	memcpy(blob->data + count_at, &count, sizeof(count));
}

GByteArray *tracing_data_build(const struct session *session, const char *version,
			       const char *kallsyms, const char *cmdlines)
{
	g_autoptr(GPtrArray) events = distinct_tracepoints(session);
	GByteArray *blob;

	if (!events->len)
		return NULL;
	blob = g_byte_array_new();
	g_byte_array_append(blob, (const u8 *)MAGIC, strlen(MAGIC));
	put_string(blob, version);
	put_number(blob, CPU_IS_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN, sizeof(u8));
	put_number(blob, kernel_long_size(session), sizeof(u8));
	put_number(blob, kernel_page_size(session), sizeof(u32));
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		put_string(blob, headers[i]);
		put_file(blob, session_file(session, headers[i]), sizeof(u64));
	}
	put_system(blob, session, events, FTRACE_SYSTEM);
	put_systems(blob, session, events);
	put_text(blob, kallsyms, sizeof(u32));
	put_text(blob, NULL, sizeof(u32)); /* printk formats */
	put_text(blob, cmdlines, sizeof(u64));
	return blob;
}

/* Once the blob has run out, all that is taken from it is empty or zero. */
struct walk {
	struct bytes rest;
	bool is_big, failed;
	tracing_file_fn *visit;
	void *context;
};

static struct bytes take(struct walk *walk, u64 size)
{
	struct bytes taken = { walk->rest.at, 0 };

	walk->failed |= size > walk->rest.size;
	if (walk->failed)
		return taken;
	taken.size = size;
	walk->rest.at += size;
	walk->rest.size -= size;
	return taken;
}

static u64 take_number(struct walk *walk, size_t size)
{
	struct bytes bytes = take(walk, size);

	return load_ordered(bytes.at, bytes.size, walk->is_big);
}

static const char *take_string(struct walk *walk)
{
	struct bytes text = take(walk, strnlen((const char *)walk->rest.at, walk->rest.size) + 1);

	return text.size ? (const char *)text.at : "";
}

static u32 format_id(struct bytes format)
{
	g_autofree char *text = g_strndup((const char *)format.at, format.size);
	const char *cursor = strstr(text, "\nID:");
	u64 id;

	return cursor && scan_literal(&cursor, "\nID:") && scan_number(&cursor, 10, &id) ? id : 0;
}

static void visit_system(struct walk *walk, const char *system)
{
	for (u32 left = take_number(walk, sizeof(u32)); left && !walk->failed; left--) {
		struct bytes format = take(walk, take_number(walk, sizeof(u64)));
		u32 id = format_id(format);

		if (id)
			walk->visit(walk->context, system, id, format);
	}
}

int tracing_data_each_file(struct bytes blob, tracing_file_fn *visit, void *context)
{
	struct walk walk = { .rest = blob, .visit = visit, .context = context };

	if (blob.size < strlen(MAGIC) ||
	    memcmp(take(&walk, strlen(MAGIC)).at, MAGIC, strlen(MAGIC)))
		return -EBADMSG;
	take_string(&walk); /* version */
	walk.is_big = take_number(&walk, sizeof(u8)) == TEP_BIG_ENDIAN;
	take(&walk, sizeof(u8) + sizeof(u32)); /* sizes of a long and of a page */

	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		if (strcmp(take_string(&walk), headers[i]))
			return -EBADMSG;
		visit(context, headers[i], 0, take(&walk, take_number(&walk, sizeof(u64))));
	}
	visit_system(&walk, FTRACE_SYSTEM);
	for (u32 left = take_number(&walk, sizeof(u32)); left && !walk.failed; left--)
		visit_system(&walk, take_string(&walk));
	return walk.failed ? -EBADMSG : 0;
}
