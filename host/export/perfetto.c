// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace of track events, the part of its format that Perfetto declares stable. Each
 * lane is a track, or a thread in its process, with a child for each of its own tracks.
 */
#include "host/export/export.h"
#include "host/export/numbering.h"
#include "host/export/protobuf.h"
#include "host/export/tracks/tracks.h"

enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_TIME = 8,
	PACKET_SEQUENCE = 10,
	PACKET_EVENT = 11,
	PACKET_INTERNED = 12,
	PACKET_FLAGS = 13,
	PACKET_TRACK = 60,
};
enum {
	STATE_CLEARED = 1,
	NEEDS_STATE = 2
};
enum {
	TRACK_UUID = 1,
	TRACK_NAME,
	TRACK_PROCESS,
	TRACK_THREAD,
	TRACK_PARENT
};
enum {
	PROCESS_PID = 1,
	PROCESS_NAME = 6
};
enum {
	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5
};
enum {
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_ID = 10,
	EVENT_TRACK = 11
};
enum event_type {
	SLICE_BEGIN = 1,
	SLICE_END,
	INSTANT
};
enum {
	ANNOTATION_TEXT = 6,
	ANNOTATION_NAME = 10
};
enum {
	INTERNED_EVENT_NAME = 2
};
enum {
	NAME_ID = 1,
	NAME_TEXT
};

struct trace {
	FILE *out;
	GByteArray *packet;
	size_t packet_start;
	GHashTable *names;
	u64 uuid; /* of the last track */
};

static GByteArray *begin_packet(struct trace *trace)
{
	GByteArray *packet = g_byte_array_set_size(trace->packet, 0);

	trace->packet_start = pb_begin(packet, TRACE_PACKET);
	pb_number(packet, PACKET_SEQUENCE, 1);
	pb_number(packet, PACKET_FLAGS, trace->uuid ? NEEDS_STATE : STATE_CLEARED);
	return packet;
}

static void end_packet(struct trace *trace)
{
	pb_end(trace->packet, trace->packet_start);
	fwrite(trace->packet->data, 1, trace->packet->len, trace->out);
}

static size_t begin_track(struct trace *trace)
{
	size_t start = pb_begin(begin_packet(trace), PACKET_TRACK);

	pb_number(trace->packet, TRACK_UUID, ++trace->uuid);
	return start;
}

static u64 end_track(struct trace *trace, size_t start)
{
	pb_end(trace->packet, start);
	end_packet(trace);
	return trace->uuid;
}

static u64 put_track(struct trace *trace, const char *name, u64 parent)
{
	size_t start = begin_track(trace);

	pb_string(trace->packet, TRACK_NAME, name);
	if (parent)
		pb_number(trace->packet, TRACK_PARENT, parent);
	return end_track(trace, start);
}

static void put_process(struct trace *trace, const struct lane *lane)
{
	size_t start = begin_track(trace), process = pb_begin(trace->packet, TRACK_PROCESS);

	pb_number(trace->packet, PROCESS_PID, (s32)lane->pid);
	pb_string(trace->packet, PROCESS_NAME, lane->name);
	pb_end(trace->packet, process);
	end_track(trace, start);
}

static u64 put_thread(struct trace *trace, const struct lane *lane)
{
	size_t start = begin_track(trace), thread = pb_begin(trace->packet, TRACK_THREAD);

	pb_number(trace->packet, THREAD_PID, (s32)lane->pid);
	pb_number(trace->packet, THREAD_TID, (s32)lane->id);
	pb_string(trace->packet, THREAD_NAME, lane->name);
	pb_end(trace->packet, thread);
	return end_track(trace, start);
}

static unsigned int intern_name(struct trace *trace, const char *name)
{
	size_t interned, entry;
	unsigned int id;

	if (!number_key(trace->names, name, &id))
		return id;
	interned = pb_begin(trace->packet, PACKET_INTERNED);
	entry = pb_begin(trace->packet, INTERNED_EVENT_NAME);
	pb_number(trace->packet, NAME_ID, id);
	pb_string(trace->packet, NAME_TEXT, name);
	pb_end(trace->packet, entry);
	pb_end(trace->packet, interned);
	return id;
}

/* On the last track. An end has no @span. */
static void put_event(struct trace *trace, enum event_type type, u64 time, const struct span *span)
{
	GByteArray *packet = begin_packet(trace);
	unsigned int name = span ? intern_name(trace, span->name) : 0;
	size_t event;

	pb_number(packet, PACKET_TIME, time);
	event = pb_begin(packet, PACKET_EVENT);
	pb_number(packet, EVENT_TYPE, type);
	pb_number(packet, EVENT_TRACK, trace->uuid);
	if (span)
		pb_number(packet, EVENT_NAME_ID, name);
	if (span && span->detail) {
		size_t annotation = pb_begin(packet, EVENT_ANNOTATION);

		pb_string(packet, ANNOTATION_NAME, "detail");
		pb_string(packet, ANNOTATION_TEXT, span->detail);
		pb_end(packet, annotation);
	}
	pb_end(packet, event);
	end_packet(trace);
}

static bool holds(const struct span *outer, const struct span *span)
{
	return outer->depth < span->depth && (span->start < outer->end || span->end <= outer->end);
}

/* Perfetto nests slices by their times alone, so none may outlast the one that it began in. */
static void put_spans(struct trace *trace, const GArray *spans)
{
	struct span open[SPAN_DEPTH_MAX];
	unsigned int count = 0;

	for (guint i = 0; i < spans->len; i++) {
		struct span span = g_array_index(spans, struct span, i);

		for (; count && !holds(&open[count - 1], &span); count--)
			put_event(trace, SLICE_END, min(open[count - 1].end, span.start), NULL);
		put_event(trace, span_is_instant(&span) ? INSTANT : SLICE_BEGIN, span.start, &span);
		if (count)
			span.end = min(span.end, open[count - 1].end);
		if (!span_is_instant(&span))
			open[count++] = span;
	}
	while (count)
		put_event(trace, SLICE_END, open[--count].end, NULL);
}

static void put_lane(struct trace *trace, const struct lane *lane)
{
	g_autofree char *cpu = g_strdup_printf("CPU %u", lane->id);
	u64 parent = 0;

	if (lane->kind == LANE_CPU)
		parent = put_track(trace, cpu, 0);
	if (lane->kind == LANE_TASK && lane->id == lane->pid)
		put_process(trace, lane);
	if (lane->kind == LANE_TASK)
		parent = put_thread(trace, lane);

	for (int kind = 0; kind < NR_TRACK_KINDS; kind++) {
		g_autofree char *name = NULL;

		if (!lane->tracks[kind].spans)
			continue;
		/* A thread's tracks are shown beside it, not under it, so they repeat its name. */
		if (lane->kind == LANE_TASK)
			name = g_strdup_printf("%s %u: %s", lane->name, lane->id,
					       track_names[kind]);
		put_track(trace, name ?: track_names[kind], parent);
		put_spans(trace, lane->tracks[kind].spans);
	}
}

static int write_perfetto(struct session *session, FILE *out)
{
	g_autoptr(tracks_t) tracks = tracks_read(session);
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	g_autoptr(GByteArray) packet = g_byte_array_new();
	struct trace trace = { out, packet, .names = names };

	if (!tracks)
		return -ENODATA;
	for (guint i = 0; i < tracks->lanes->len; i++)
		put_lane(&trace, tracks->lanes->pdata[i]);
	return 0;
}

static const struct export_format perfetto_format = {
	.name = "perfetto",
	.suffix = ".pftrace",
	.write = write_perfetto,
};
EXPORT_FORMAT(perfetto_format);
