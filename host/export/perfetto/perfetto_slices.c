// SPDX-License-Identifier: MIT
/*
 * Spans as slices. Perfetto nests them by the order of their begins and ends, but a span comes
 * after those within it. So the begin of a first child is held back: its parent may begin at the
 * same time.
 */
#include "host/export/perfetto/perfetto_writer.h"

/* Of a thread. With more, the oldest track gets no further spans. */
#define KEPT_ROWS_MAX 256

struct kept_row {
	u64 uuid, end;
};

/* The packets of one time that must follow the begin of any shallower span of that time. */
struct held {
	u64 time, end;
	GByteArray *packets;
};

struct slices {
	u64 uuid;
	GArray *held; /* of struct held, by depth */
};

void slices_free(struct slices *slices)
{
	for (guint depth = 0; depth < slices->held->len; depth++)
		g_byte_array_unref(g_array_index(slices->held, struct held, depth).packets);
	g_array_unref(slices->held);
	g_free(slices);
}

/* A thread's tracks are shown beside it, not under it, so they repeat its name. */
static void describe(struct perfetto *perfetto, const struct owner *owner, u64 uuid,
		     const char *title)
{
	g_autofree char *name =
		owner->name ? g_strdup_printf("%s %u: %s", owner->name, owner->id, title) : NULL;
	size_t track = packet_open_track(perfetto, owner->named_at ?: NEVER, uuid, owner->uuid);

	pb_string(perfetto->packet, DESCRIPTOR_NAME, name ?: title);
	packet_close(perfetto, track, NULL);
}

void slices_describe(struct perfetto *perfetto, const struct owner *owner, enum track_kind kind)
{
	describe(perfetto, owner, owner->slices[kind]->uuid, track_names[kind]);
}

static struct slices *slices_of(struct perfetto *perfetto, struct owner *owner,
				enum track_kind kind)
{
	if (!owner->slices[kind]) {
		owner->slices[kind] = g_new(struct slices, 1);
		*owner->slices[kind] = (struct slices){
			++perfetto->last_uuid, g_array_new(false, false, sizeof(struct held))
		};
		slices_describe(perfetto, owner, kind);
	}
	return owner->slices[kind];
}

static struct held *held_at(struct slices *slices, unsigned int depth)
{
	while (slices->held->len <= depth)
		g_array_append_vals(slices->held, &(struct held){ .packets = g_byte_array_new() },
				    1);
	return &g_array_index(slices->held, struct held, depth);
}

/* Moves its packets to the end of @to or, if that is NULL, writes them. */
static void release(struct perfetto *perfetto, struct held *held, GByteArray *to)
{
	if (!held->packets->len)
		return;
	if (to)
		g_byte_array_append(to, held->packets->data, held->packets->len);
	else
		fwrite(held->packets->data, 1, held->packets->len, perfetto->out);
	g_byte_array_set_size(held->packets, 0);
}

void slices_flush(struct perfetto *perfetto, struct slices *slices)
{
	for (guint depth = 0; depth < slices->held->len; depth++)
		release(perfetto, held_at(slices, depth), NULL);
}

static void put_begin(struct perfetto *perfetto, u64 uuid, const struct span *span,
		      GByteArray *held)
{
	size_t event = packet_open_event(perfetto, span->start, uuid,
					 span_is_instant(span) ? TYPE_INSTANT : TYPE_BEGIN);
	GByteArray *packet = perfetto->packet;

	pb_string(packet, EVENT_NAME, span->name);
	if (span->detail) {
		size_t annotation = pb_begin(packet, EVENT_ANNOTATION);

		pb_string(packet, DEBUG_NAME, "detail");
		pb_string(packet, DEBUG_TEXT, span->detail);
		pb_end(packet, annotation);
	}
	packet_close(perfetto, event, held);
}

void slices_put(struct perfetto *perfetto, struct owner *owner, enum track_kind kind,
		struct span span)
{
	struct slices *slices = slices_of(perfetto, owner, kind);
	const struct held *child = held_at(slices, span.depth + 1);
	struct held *own = held_at(slices, span.depth);
	GByteArray *held = NULL;

	/* A start that was worked out from a duration may be just too late for the first child. */
	if (child->packets->len && child->time < span.start && span.start < child->end)
		span.start = child->time;
	if (span.depth && (!own->packets->len || own->time == span.start)) {
		*own = (struct held){ span.start, span.end, own->packets };
		held = own->packets;
	}
	put_begin(perfetto, slices->uuid, &span, held);
	for (guint depth = span.depth + 1; depth < slices->held->len; depth++) {
		struct held *inner = held_at(slices, depth);

		release(perfetto, inner, inner->time == span.start ? held : NULL);
	}
	if (!span_is_instant(&span))
		packet_close(perfetto,
			     packet_open_event(perfetto, span.end, slices->uuid, TYPE_END),
			     span.end == span.start ? held : NULL);
}

/* Its end is known only to 1 ms, so it may stick out of its parent. It goes where nothing is. */
void slices_put_kept(struct perfetto *perfetto, struct owner *thread, const struct span *span)
{
	GArray *rows = thread->kept_rows ?: g_array_new(false, false, sizeof(struct kept_row));
	struct kept_row row = { 0 };

	thread->kept_rows = rows;
	for (guint i = 0; i < rows->len && !row.uuid; i++) {
		struct kept_row *old = &g_array_index(rows, struct kept_row, i);

		if (old->end < span->start) {
			old->end = span->end;
			row = *old;
		}
	}
	if (!row.uuid) {
		row = (struct kept_row){ ++perfetto->last_uuid, span->end };
		if (rows->len == KEPT_ROWS_MAX)
			g_array_remove_index(rows, 0);
		g_array_append_val(rows, row);
		describe(perfetto, thread, row.uuid, "logbook spans");
	}
	put_begin(perfetto, row.uuid, span, NULL);
	packet_close(perfetto, packet_open_event(perfetto, span->end, row.uuid, TYPE_END), NULL);
}
