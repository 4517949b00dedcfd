// SPDX-License-Identifier: MIT
/* The codec gives back what went in, whatever that is. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <cmocka.h>

#include "core/record/note.h"
#include "tests/unit/support/random_record.h"
#include "tests/unit/support/round_trip.h"

#define NR_LAYOUTS 6

static u64 bytes[RECORD_MAX / sizeof(u64)];

static void put_random(struct trip *trip, u64 *seed, const struct layout *layout)
{
	struct record record;

	assert_int_equal(record_parse(&record, random_record(seed, layout, bytes), layout), 0);
	trip_put(trip, &record);
}

static void any_layout_survives_flushes_and_restarts(void **state)
{
	for (u64 round = 1; round <= 60; round++) {
		u64 seed = round * 0x9e3779b97f4a7c15;
		struct layout layouts[NR_LAYOUTS];
		struct trip trip;

		trip_start(&trip, CODEC_MODEL_BITS_MIN + round % 7, round % 3 ? 1 : 1000,
			   round % 2 ? BLOCK_PAYLOAD_MAX : 100);
		for (int i = 0; i < NR_LAYOUTS; i++)
			random_layout(&seed, &layouts[i], random_next(&seed) % 4096);
		for (int i = 0; i < 300; i++) {
			put_random(&trip, &seed, &layouts[random_next(&seed) % NR_LAYOUTS]);
			if (random_next(&seed) % 30 == 0)
				encoder_flush(trip.encoder);
			if (random_next(&seed) % 200 == 0)
				encoder_restart(trip.encoder, 0);
		}
		trip_finish(&trip);
		assert_int_equal(trip.nr_records, 300);
	}
}

static void hurried_runs_mix_with_the_others(void **state)
{
	const u32 usual = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
	const struct layout layouts[] = {
		{ usual, 0, .sample_id_all = true },
		{ usual | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD, 8 },
		{ usual | PERF_SAMPLE_ID | PERF_SAMPLE_CPU, 700 },
		{ usual | PERF_SAMPLE_REGS_USER, 3, .nr_user_regs = 1 },
		{ usual | PERF_SAMPLE_REGS_USER, 4, .nr_user_regs = 2 },
		{ usual | PERF_SAMPLE_CALLCHAIN, 5 },
	};
	struct trip trip;
	u64 seed = 11;

	trip_start(&trip, 12, 1, BLOCK_PAYLOAD_MAX);
	for (int i = 0; i < 10000; i++) {
		trip.hurried = i % 1000 < 800;
		put_random(&trip, &seed, &layouts[random_next(&seed) % ARRAY_SIZE(layouts)]);
		if (random_next(&seed) % 300 == 0)
			encoder_restart(trip.encoder, 0);
	}
	trip_finish(&trip);
	assert_int_equal(trip.nr_records, 10000);
	assert_true(trip.nr_hurried_runs > 100);
}

static void opaque_records_have_any_type_and_size(void **state)
{
	const u32 types[] = { 0,
			      PERF_RECORD_MMAP,
			      PERF_RECORD_MMAP2,
			      PERF_RECORD_COMM,
			      PERF_RECORD_FORK,
			      PERF_RECORD_SAMPLE,
			      68,
			      NOTE_FILE,
			      NOTE_SYMBOL,
			      32769,
			      UINT32_MAX };
	struct trip trip;
	u64 seed = 7;

	trip_start(&trip, 12, 1, BLOCK_PAYLOAD_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		for (u32 size = 0; size <= 90; size++) {
			struct record record = { types[i], size, .body = { (u8 *)bytes, size } };

			if (size == 90)
				record.body.size = RECORD_MAX - 1 -
						   sizeof(struct perf_event_header);
			for (u32 word = 0; word <= record.body.size / sizeof(u64); word++)
				bytes[word] = random_word(&seed);
			trip_put(&trip, &record);
		}
	}
	trip_finish(&trip);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_layout_survives_flushes_and_restarts),
		cmocka_unit_test(hurried_runs_mix_with_the_others),
		cmocka_unit_test(opaque_records_have_any_type_and_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
