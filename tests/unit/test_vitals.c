// SPDX-License-Identifier: MIT
/* Readings: their limits, merging, and the way through notes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>

#include "core/vitals/vitals_model.h"
#include "tests/unit/support/random_record.h"
#include "tests/unit/support/random_vitals.h"
#include "tests/unit/support/round_trip.h"

#define MINUTES_A_DAY 1440
#define RESTART_BYTES (64 * KIB)

/* Core is built here with the host's limits, which are larger than those of this file. */
#define ROOM (4 * MIB)

struct link {
	struct vitals_codec *encoder;
	struct vitals_decoder *decoder;
	struct vitals *before, *now, *out;
	int result;
	u32 nr_notes, drop; /* the note of that number is lost */
	struct trip *trip;
	u64 time;
};

static int set_up(void **state)
{
	struct link *link = *state = g_new0(struct link, 1);

	*link = (struct link){ g_malloc0(ROOM), g_malloc0(ROOM), g_malloc0(ROOM), g_malloc0(ROOM),
			       g_malloc0(ROOM) };
	return 0;
}

static int tear_down(void **state)
{
	struct link *link = *state;
	void *parts[] = { link->encoder, link->decoder, link->before, link->now, link->out, link };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		g_free(parts[i]);
	return 0;
}

static void carry(void *context, u64 a, u64 b, const void *data, size_t size)
{
	struct link *link = context;
	struct note_storage storage;
	struct record record;

	assert_in_range(size, 1, NOTE_DATA_MAX);
	if (++link->nr_notes != link->drop)
		link->result = vitals_decode(link->decoder, a, b, data, size, link->out);
	note_build(&record, &storage, NOTE_VITALS, link->time, a, b, data, size);
	if (link->trip)
		trip_put(link->trip, &record);
}

static void advance(struct link *link, typeof(wild_vitals) *make, u64 *seed)
{
	vitals_copy(link->before, link->now);
	make(seed, link->before, link->now);
}

static void send_whole(struct link *link, const struct vitals *reading)
{
	vitals_encode(link->encoder, reading, carry, link);
	assert_int_equal(link->result, 1);
	assert_int_equal(link->out->nr_rows, reading->nr_rows);
	assert_memory_equal(link->out->left_out, reading->left_out, sizeof(reading->left_out));
	assert_true(!memcmp(link->out->rows, reading->rows,
			    reading->nr_rows * sizeof(reading->rows[0])));
}

static void each_column_has_odds(void **state)
{
	u32 nr = 0;

	for (u32 table = 0; table < VITALS_TABLES; table++)
		nr += vitals_schemas[table].nr_columns;
	assert_int_equal(nr, ALL_COLUMNS);
}

static void any_reading_comes_back(void **state)
{
	struct link *link = *state;
	const u32 nr = 1500;
	u64 seed = 1;

	for (u32 i = 0; i < nr; i++) {
		advance(link, wild_vitals, &seed);
		if (random_next(&seed) % 50 == 0)
			vitals_codec_reset(link->encoder);
		send_whole(link, link->now);
	}
	assert_true(link->nr_notes > nr + 100);
}

static void a_lost_note_gives_no_wrong_reading(void **state)
{
	struct link *link = *state;
	u64 seed = 2;

	for (u32 round = 0; round < 60; round++) {
		vitals_codec_reset(link->encoder);
		send_whole(link, link->now);
		link->drop = link->nr_notes + 1 + random_next(&seed) % 4;
		for (u32 i = 0; i < 7; i++) {
			bool is_broken = link->nr_notes >= link->drop;

			advance(link, wild_vitals, &seed);
			link->result = 0;
			vitals_encode(link->encoder, link->now, carry, link);
			assert_int_equal(link->result == 1, link->nr_notes < link->drop);
			if (is_broken)
				assert_int_equal(link->result, -ENOENT);
		}
	}
}

static void a_busy_minute_takes_at_most_80_bytes(void **state)
{
	struct link *link = *state;
	const u32 nr = 3 * MINUTES_A_DAY;
	size_t bytes = 0, since_restart = 0;
	struct trip trip;
	u64 seed = 3;

	trip_start(link->trip = &trip, CONFIG_CODEC_MODEL_BITS, 1, BLOCK_PAYLOAD_MAX);
	for (u32 i = 0; i < nr; i++) {
		advance(link, busy_vitals, &seed);
		link->time += 60 * NSEC_PER_SEC + random_next(&seed) % NSEC_PER_MSEC;
		send_whole(link, link->now);
		if (i % 60 != 59)
			continue;
		since_restart += trip_cost(&trip);
		if (since_restart >= RESTART_BYTES || i == nr - 1) {
			encoder_restart(trip.encoder, 0);
			vitals_codec_reset(link->encoder);
			bytes += since_restart;
			since_restart = 0;
		}
	}
	trip_finish(&trip);
	print_message("%.1f bytes a reading\n", (double)bytes / nr);
	assert_true(bytes <= (size_t)80 * nr);
}

static void assert_covers(const struct vitals *merged, const struct vitals *part, bool is_last)
{
	for (const struct vitals_row *row = part->rows; row < part->rows + part->nr_rows; row++) {
		const struct vitals_row *all = vitals_find(merged, row);

		assert_non_null(all);
		for (u32 i = 0; i < vitals_schemas[row->table].nr_columns; i++) {
			enum vitals_kind kind = vitals_schemas[row->table].columns[i].kind;

			if (!vitals_has(row, i))
				continue;
			assert_true(vitals_has(all, i));
			if (kind == KIND_LOWEST)
				assert_true(all->values[i] <= row->values[i]);
			else if (kind == KIND_HIGHEST || !is_last)
				assert_true(all->values[i] >= row->values[i]);
			else
				assert_int_equal(all->values[i], row->values[i]);
		}
	}
}

/* Adds what the processes' CPU times have grown by since @before. */
static void add_growth(s64 *sum, const struct vitals *before, const struct vitals *now)
{
	for_each_row(row, now, VITALS_PROCESS) {
		const struct vitals_row *old = vitals_find(before, row);

		*sum += row->values[PROCESS_CPU] - (old ? old->values[PROCESS_CPU] : 0);
	}
}

static void merging_keeps_totals_and_peaks(void **state)
{
	g_autofree struct vitals *merged = g_malloc0(ROOM), *stored = g_malloc0(ROOM);
	g_autofree struct vitals *first = g_malloc0(ROOM);
	struct link *link = *state;
	s64 full = 0, thinned = 0;
	u32 nr_ended = 0;
	u64 seed = 4;

	for (u32 round = 0; round < 40; round++) {
		s64 lowest = INT64_MAX, highest = 0;

		for (u32 i = 0, nr = 1 + random_next(&seed) % 30; i < nr; i++) {
			advance(link, busy_vitals, &seed);
			if (!i)
				vitals_copy(first, link->now);
			add_growth(&full, link->before, link->now);
			lowest = min(lowest,
				     vitals_value(link->now, VITALS_MEMORY, MEMORY_AVAILABLE));
			highest = max(highest, vitals_value(link->now, VITALS_SYSTEM, SYSTEM_LOAD));
			vitals_merge(merged, link->now);
		}
		assert_covers(merged, first, false);
		assert_covers(merged, link->now, true);
		assert_int_equal(vitals_value(merged, VITALS_MEMORY, MEMORY_AVAILABLE), lowest);
		assert_int_equal(vitals_value(merged, VITALS_SYSTEM, SYSTEM_LOAD), highest);
		for_each_row(row, merged, VITALS_PROCESS)
			nr_ended += vitals_has(row, PROCESS_END) && !vitals_find(stored, row);
		send_whole(link, merged);
		add_growth(&thinned, stored, link->out);
		assert_int_equal(thinned, full);
		vitals_copy(stored, merged);
		vitals_clear(merged);
	}
	assert_true(nr_ended > 20);
}

static void a_full_merge_drops_the_smallest_that_has_ended(void **state)
{
	struct link *link = *state;

	for (u32 pid = 1; pid <= 6; pid++) {
		struct vitals_row daemon = { .table = VITALS_PROCESS, .id = 100 };
		struct vitals_row job = { .table = VITALS_PROCESS, .id = pid };

		vitals_clear(link->now);
		link->now->limits.processes = 3;
		vitals_set(&job, PROCESS_CPU, pid == 2 ? 9000 : pid * 10);
		vitals_set(&job, PROCESS_END, pid);
		vitals_put(link->now, &daemon, NULL, NULL);
		vitals_put(link->now, &job, NULL, NULL);
		vitals_merge(link->out, link->now);
	}
	assert_int_equal(link->out->nr_rows, 3);
	assert_int_equal(link->out->rows[0].id, 2);
	assert_int_equal(link->out->rows[1].id, 6);
	assert_int_equal(link->out->rows[2].id, 100);
	assert_int_equal(link->out->left_out[VITALS_PROCESS], 4);
}

static void values_read_well(void **state)
{
	static const struct {
		enum vitals_unit unit;
		s64 value;
		const char *text;
	} cases[] = {
		{ UNIT_BYTES, 999, "999B" },
		{ UNIT_BYTES, 1536, "1.5K" },
		{ UNIT_BYTES, 1020 * 1024, "1.0M" },
		{ UNIT_BYTES, INT64_MIN, "-8192.0P" },
		{ UNIT_MS, 1500, "1.50s" },
		{ UNIT_MS, 5400000, "1.5h" },
		{ UNIT_MILLI, -1050, "-1.05" },
		{ UNIT_MILLI, 8000, "8" },
		{ UNIT_MILLICELSIUS, 71550, "71.6C" },
		{ UNIT_STATE, 77, "?" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		BUF(text, 32);

		vitals_format(&text, cases[i].unit, cases[i].value);
		assert_string_equal(text.text, cases[i].text);
	}
}

#define LINK_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_column_has_odds),
		cmocka_unit_test(values_read_well),
		LINK_TEST(any_reading_comes_back),
		LINK_TEST(a_lost_note_gives_no_wrong_reading),
		LINK_TEST(a_busy_minute_takes_at_most_80_bytes),
		LINK_TEST(merging_keeps_totals_and_peaks),
		LINK_TEST(a_full_merge_drops_the_smallest_that_has_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
