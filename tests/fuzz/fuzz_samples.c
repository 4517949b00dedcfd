// SPDX-License-Identifier: MIT
/*
 * The sample parser, its inverse and the codec. The input is the attr's fields that shape a record,
 * then records. Whether or not one parses, it must come back as the bytes that it was.
 */
#include <assert.h>
#include <string.h>

#include "tests/unit/support/round_trip.h"

struct shape {
	u32 sample_type, branch_sample_type;
	u8 read_format, sample_id_all;
	u8 user_regs, intr_regs;
};

static int make_layout(struct layout *layout, const struct shape *shape)
{
	struct perf_event_attr attr = {
		.sample_type = shape->sample_type % PERF_SAMPLE_MAX,
		.branch_sample_type = shape->branch_sample_type,
		.read_format = shape->read_format % PERF_FORMAT_MAX,
		.sample_id_all = shape->sample_id_all & 1,
		.sample_regs_user = shape->user_regs,
		.sample_regs_intr = shape->intr_regs,
	};

	return layout_init(layout, &attr, 0);
}

static void check(struct trip *trip, const struct perf_event_header *header,
		  const struct layout *layout)
{
	g_autofree u8 *again = g_malloc(header->size);
	struct record record;

	record_parse(&record, header, layout);
	assert(record_size(&record) == header->size);
	record_synthesize(&record, again);
	assert(!memcmp(again, header, header->size));
	trip_put(trip, &record);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct layout layout = { 0 };
	struct shape shape;
	struct trip trip;

	if (size < sizeof(shape))
		return 0;
	memcpy(&shape, data, sizeof(shape));
	if (make_layout(&layout, &shape))
		return 0;
	trip_start(&trip, CODEC_MODEL_BITS_MIN, 1, BLOCK_PAYLOAD_MAX);
	for (size_t at = sizeof(shape); size - at >= sizeof(struct perf_event_header);) {
		struct perf_event_header header;
		g_autofree void *exact = NULL;

		memcpy(&header, data + at, sizeof(header));
		header.size = min(max(header.size, sizeof(header)), size - at);
		/* A copy of its own, so that ASan sees a read past its end. */
		exact = g_memdup2(data + at, header.size);
		trip.fast = header.misc & 1;
		check(&trip, memcpy(exact, &header, sizeof(header)), &layout);
		at += header.size;
	}
	trip_finish(&trip);
	return 0;
}
