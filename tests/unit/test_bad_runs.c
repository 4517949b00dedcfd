// SPDX-License-Identifier: MIT
/* Runs that no mote writes, and that pass their checksums, are refused. */
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <cmocka.h>

#include "core/block/block.h"
#include "core/codec/codec.h"
#include "core/codec/field_plan.h"
#include "host/session/record_reader.h"

static u64 memory[DECODER_MEMORY / sizeof(u64)];
static u16 second_offset;

void __wrap_plan_make(struct step *steps, const struct tracepoint *format);

void __wrap_plan_make(struct step *steps, const struct tracepoint *format)
{
	steps[0] = (struct step){ 0, 8, ROLE_NAME };
	steps[1] = (struct step){ second_offset, 8, ROLE_NAME };
	steps[2] = (struct step){ .role = ROLE_END };
}

static void keep_run(void *runs, unsigned int flags, const void *payload, size_t size)
{
	g_ptr_array_add(runs, g_bytes_new(payload, size));
}

/* A restart and a run after it, each of one sample. */
static GPtrArray *two_runs(u16 offset)
{
	static const struct layout layout = { PERF_SAMPLE_RAW };
	static const u8 raw[20];
	GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	struct encoder_setup setup = { CODEC_MODEL_BITS_MIN, 1, BLOCK_PAYLOAD_MAX, keep_run, runs };
	struct codec *codec = encoder_init(memory, &setup);

	second_offset = offset;
	for (int i = 0; i < 2; i++) {
		encoder_put(codec, &(struct record){ PERF_RECORD_SAMPLE, .layout = &layout,
						     .sample.raw = { raw, sizeof(raw) } });
		encoder_flush(codec);
	}
	return runs;
}

static int decode(struct decoder *decoder, unsigned int version, unsigned int flags, GBytes *run)
{
	int status = decoder_start(decoder, version, flags, g_bytes_get_data(run, NULL),
				   g_bytes_get_size(run));
	struct record record;

	while (status >= 0 && (status = decoder_next(decoder, &record)) > 0)
		;
	return status;
}

static void the_steps_of_a_plan_must_not_overlap(void **state)
{
	for (u16 offset = 0; offset <= 8; offset += 4) {
		g_autoptr(GPtrArray) runs = two_runs(offset);

		assert_int_equal(decode(decoder_init(memory), 2, BLOCK_RESTART, runs->pdata[0]),
				 offset < 8 ? -EBADMSG : 0);
	}
}

static void only_a_restart_changes_the_version(void **state)
{
	g_autoptr(GPtrArray) runs = two_runs(8);

	for (unsigned int version = 1; version <= 2; version++) {
		struct decoder *decoder = decoder_init(memory);

		assert_int_equal(decode(decoder, 2, BLOCK_RESTART, runs->pdata[0]), 0);
		assert_int_equal(decode(decoder, version, 0, runs->pdata[1]),
				 version < 2 ? -EBADMSG : 0);
	}
}

static int ignore(void *context, struct record *record)
{
	return 0;
}

static void runs_that_fail_use_up_the_allowance(void **state)
{
	g_autoptr(GPtrArray) runs = two_runs(0);
	struct input_block block = { g_bytes_get_data(runs->pdata[0], NULL),
				     .size = g_bytes_get_size(runs->pdata[0]), .version = 2,
				     .flags = BLOCK_RESTART };
	struct reader *reader = reader_new(ignore, NULL);
	int nr = 0;

	while (nr < 1000 && !reader_feed(reader, &block))
		nr++;
	assert_in_range(nr, 64, 100);
	reader_free(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_steps_of_a_plan_must_not_overlap),
		cmocka_unit_test(only_a_restart_changes_the_version),
		cmocka_unit_test(runs_that_fail_use_up_the_allowance),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
