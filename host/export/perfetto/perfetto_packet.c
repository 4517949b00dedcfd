// SPDX-License-Identifier: MIT
#include "host/export/perfetto/perfetto_writer.h"

GByteArray *packet_begin(struct perfetto *perfetto, u32 sequence, u64 time)
{
	GByteArray *packet = g_byte_array_set_size(perfetto->packet, 0);

	perfetto->packet_start = pb_begin(packet, TRACE_PACKET);
	pb_number(packet, PACKET_SEQUENCE, sequence);
	if (time != NEVER)
		pb_number(packet, PACKET_TIME, time + perfetto->shift);
	return packet;
}

void packet_end(struct perfetto *perfetto, GByteArray *held)
{
	GByteArray *packet = perfetto->packet;

	pb_end(packet, perfetto->packet_start);
	perfetto->nr_packets++;
	if (held)
		g_byte_array_append(held, packet->data, packet->len);
	else
		fwrite(packet->data, 1, packet->len, perfetto->out);
}

size_t packet_open_track(struct perfetto *perfetto, u64 time, u64 uuid, u64 parent)
{
	GByteArray *packet = packet_begin(perfetto, MAIN_SEQUENCE, time);
	size_t track = pb_begin(packet, PACKET_TRACK);

	pb_number(packet, DESCRIPTOR_UUID, uuid);
	if (parent)
		pb_number(packet, DESCRIPTOR_PARENT, parent);
	return track;
}

size_t packet_open_event(struct perfetto *perfetto, u64 time, u64 uuid, enum track_event_type type)
{
	GByteArray *packet = packet_begin(perfetto, MAIN_SEQUENCE, time);
	size_t event = pb_begin(packet, PACKET_EVENT);

	pb_number(packet, EVENT_TYPE, type);
	pb_number(packet, EVENT_TRACK, uuid);
	return event;
}

void packet_close(struct perfetto *perfetto, size_t message, GByteArray *held)
{
	pb_end(perfetto->packet, message);
	packet_end(perfetto, held);
}
