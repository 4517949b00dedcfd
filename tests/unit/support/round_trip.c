// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <cmocka.h>

#include "tests/unit/support/round_trip.h"

/* The record's bytes, then its event, which they do not show. */
static GBytes *bytes_of(const struct record *record)
{
	static u64 words[RECORD_MAX / sizeof(u64) + 1];
	size_t size = record_synthesize(record, words);
	s32 event = record->layout ? record->layout->event : -1;

	memcpy((u8 *)words + size, &event, sizeof(event));
	return g_bytes_new(words, size + sizeof(event));
}

static void check_run(struct trip *trip)
{
	struct record record;
	int status;

	assert_int_equal(decoder_start(trip->decoder, FORMAT_VERSION, trip->run_flags,
				       trip->run->data, trip->run->len),
			 0);
	while ((status = decoder_next(trip->decoder, &record)) > 0) {
		g_autoptr(GBytes) expected = g_queue_pop_head(&trip->expected);
		g_autoptr(GBytes) decoded = bytes_of(&record);

		assert_non_null(expected);
		if (!g_bytes_equal(expected, decoded))
			fail_msg("record %zu, of type %u, differs", trip->nr_records, record.type);
		trip->nr_records++;
	}
	assert_int_equal(status, 0);
	/* A record that needs the other coding ends the run before it. */
	assert_in_range(g_queue_get_length(&trip->expected), 0, 1);
}

static void take_payload(void *context, unsigned int flags, const void *payload, size_t size)
{
	struct trip *trip = context;

	assert_in_range(size, 1, trip->payload_size);
	if (trip->run_is_whole) {
		g_byte_array_set_size(trip->run, 0);
		trip->run_flags = flags;
	}
	g_byte_array_append(trip->run, payload, size);
	trip->nr_bytes += size;
	trip->nr_fast_runs += !!(flags & BLOCK_FAST);
	trip->run_is_whole = !(flags & BLOCK_MORE);
	if (trip->run_is_whole)
		check_run(trip);
}

void trip_start(struct trip *trip, unsigned int model_bits, u32 time_unit, size_t payload_size)
{
	struct encoder_setup setup = { model_bits, time_unit, payload_size, take_payload, trip };

	*trip = (struct trip){
		.encoder_memory = g_malloc(CODEC_MEMORY(model_bits)),
		.decoder_memory = g_malloc(DECODER_MEMORY),
		.payload_size = payload_size,
		.run = g_byte_array_new(),
		.run_is_whole = true,
	};
	memset(trip->encoder_memory, 0xa5, CODEC_MEMORY(model_bits));
	trip->encoder = encoder_init(trip->encoder_memory, &setup);
	trip->decoder = decoder_init(trip->decoder_memory);
}

void trip_put(struct trip *trip, const struct record *record)
{
	g_queue_push_tail(&trip->expected, bytes_of(record));
	(trip->fast ? encoder_put_fast : encoder_put)(trip->encoder, record);
}

bool trip_repeat(struct trip *trip, const struct record *record)
{
	g_queue_push_tail(&trip->expected, bytes_of(record));
	if (encoder_repeat(trip->encoder, record))
		return true;
	g_bytes_unref(g_queue_pop_tail(&trip->expected));
	return false;
}

size_t trip_cost(struct trip *trip)
{
	size_t cost;

	encoder_flush(trip->encoder);
	assert_true(g_queue_is_empty(&trip->expected));
	cost = trip->nr_bytes;
	trip->nr_bytes = 0;
	return cost;
}

void trip_finish(struct trip *trip)
{
	trip_cost(trip);
	g_byte_array_unref(trip->run);
	g_free(trip->encoder_memory);
	g_free(trip->decoder_memory);
}
