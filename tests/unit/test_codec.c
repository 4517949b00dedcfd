// SPDX-License-Identifier: MIT
/* The codec gives back what went in, whatever that is. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <cmocka.h>

#include "core/record/note.h"
#include "core/tracepoint/tracepoint.h"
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

static void fast_runs_mix_with_the_others(void **state)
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
		trip.fast = i % 1000 < 800;
		put_random(&trip, &seed, &layouts[random_next(&seed) % ARRAY_SIZE(layouts)]);
		if (random_next(&seed) % 300 == 0)
			encoder_restart(trip.encoder, 0);
	}
	trip_finish(&trip);
	assert_int_equal(trip.nr_records, 10000);
	assert_true(trip.nr_fast_runs > 100);
}

#define FIELD(declaration, offset, size) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:0;\n"
#define FORMAT(fields) "name: a\nID: 1\nformat:\n" fields

/* Enough events to overflow the tables of layouts and plans. */
static void any_payload_survives_the_roles_of_its_fields(void **state)
{
	static const char *const texts[] = {
		FORMAT(FIELD("char comm[16]", 8, 16) FIELD("int pid", 24, 4)
			       FIELD("u64 runtime", 32, 8) FIELD("int next_pid", 40, 4) FIELD(
				       "short count", 44, 2) FIELD("__data_loc char[] one", 48, 4)
				       FIELD("__rel_loc char[] other", 52, 4)),
		FORMAT(FIELD("long func", 8, 8) FIELD("int depth", 16, 4)),
		FORMAT(FIELD("long func", 8, 8) FIELD("int depth", 16, 4)
			       FIELD("int overrun", 20, 4) FIELD("u64 calltime", 24, 8)
				       FIELD("u64 rettime", 32, 8)),
		FORMAT(FIELD("long id", 8, 8) FIELD("long args[6]", 16, 48)
			       FIELD("long pid", 64, 8)),
	};
	struct tracepoint_field fields[32];
	char names[256];
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names) };
	struct tracepoint formats[ARRAY_SIZE(texts)];
	struct trip trip;
	u64 seed = 5;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		assert_int_equal(tracepoint_parse(&formats[i], texts[i], &store), 0);
	trip_start(&trip, 12, 1, BLOCK_PAYLOAD_MAX);
	for (int i = 0; i < 10000; i++) {
		u16 event = random_next(&seed) % (i < 5000 ? 8 : 600);
		struct layout layout = { PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
						 event % 2,
					 event,
					 .tracepoint = &formats[event % ARRAY_SIZE(formats)] };

		put_random(&trip, &seed, &layout);
	}
	trip_finish(&trip);
	assert_int_equal(trip.nr_records, 10000);
}

/* A user stack of @depth callers, which are the same for the same @path. */
static void put_chain(struct trip *trip, u32 depth, u64 path)
{
	static const struct layout layout = { PERF_SAMPLE_CALLCHAIN };
	struct record record = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, &layout,
				 .sample.chain = { bytes, depth + 2 } };

	bytes[0] = PERF_CONTEXT_USER;
	bytes[1] = 0x400000;
	for (u32 i = 0; i < depth; i++)
		bytes[depth + 1 - i] = 0x400000 + (path >> i % 8 & 1) * 64 + i * 256ull;
	trip_put(trip, &record);
}

static void a_known_stack_costs_little_however_deep(void **state)
{
	struct trip trip;

	trip_start(&trip, 12, 1, BLOCK_PAYLOAD_MAX);
	for (u32 i = 0; i < 8; i++)
		put_chain(&trip, 120, i);
	trip_cost(&trip);
	for (u32 i = 0; i < 1000; i++)
		put_chain(&trip, 120, i * i / 7 % 8);
	/* The rule of a byte for each 1,024 units of work allows no less. */
	assert_in_range(trip_cost(&trip), 1000, 1200);
	trip_finish(&trip);
}

static void stacks_outgrow_the_tree_of_callers(void **state)
{
	struct trip trip;
	u64 seed = 3;

	trip_start(&trip, CODEC_MODEL_BITS_MIN, 1, BLOCK_PAYLOAD_MAX);
	for (u32 i = 0; i < 2000; i++)
		put_chain(&trip, i % 100 ? random_next(&seed) % 30 : RECORD_MAX / sizeof(u64) - 5,
			  random_next(&seed));
	trip_finish(&trip);
	assert_int_equal(trip.nr_records, 2000);
}

/* As from ftrace. Events 1 and 9 share a slot. */
static void a_repeat_is_taken_only_after_its_like(void **state)
{
	const u32 type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW;
	const struct layout layouts[] = { { type, 0 }, { type, 1 }, { type, 9 } };
	struct record record = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL };
	struct sample *sample = &record.sample;
	size_t nr_repeats = 0;
	struct trip trip;
	u64 seed = 5;

	trip_start(&trip, 12, 1, BLOCK_PAYLOAD_MAX);
	for (int i = 0; i < 20000; i++) {
		u32 index = random_next(&seed) % 64 ? i % 2 : 2;

		record.layout = &layouts[index];
		sample->time += random_next(&seed) % 3000 - 100;
		sample->pid += random_next(&seed) % 200 == 0;
		sample->tid += random_next(&seed) % 200 == 0;
		sample->cpu ^= random_next(&seed) % 200 == 0;
		sample->raw = (struct bytes){ (u8 *)bytes + 4, index ? 100 : 20 };
		sample->raw.size += random_next(&seed) % 200 ? 0 : 8;
		bytes[random_next(&seed) % 14] = random_word(&seed);
		trip.fast = i % 1000 < 990;
		if (trip.fast && trip_repeat(&trip, &record))
			nr_repeats++;
		else
			trip_put(&trip, &record);
		if (random_next(&seed) % 2000 == 0)
			encoder_restart(trip.encoder, 0);
	}
	trip_finish(&trip);
	assert_int_equal(trip.nr_records, 20000);
	assert_in_range(nr_repeats, 16000, 19500);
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
		cmocka_unit_test(fast_runs_mix_with_the_others),
		cmocka_unit_test(any_payload_survives_the_roles_of_its_fields),
		cmocka_unit_test(a_known_stack_costs_little_however_deep),
		cmocka_unit_test(stacks_outgrow_the_tree_of_callers),
		cmocka_unit_test(a_repeat_is_taken_only_after_its_like),
		cmocka_unit_test(opaque_records_have_any_type_and_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
