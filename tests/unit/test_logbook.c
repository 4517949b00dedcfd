// SPDX-License-Identifier: MIT
/* The logbook on a fake clock: its budget holds, and what it keeps stands for all the rest. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "tests/unit/support/blocks.h"
#include "tests/unit/support/random_vitals.h"
#include "tests/unit/support/read_back.h"
#include "tests/unit/support/simulated.h"

#include <cmocka.h>

#define MS	NSEC_PER_MSEC
#define SECOND	NSEC_PER_SEC
#define KEEP	(600 * SECOND)
#define LOGBOOK (128 * KIB)

static struct simulated *device;
static u64 size;

static int make(void **state)
{
	device = simulated_new(&(struct simulated_setup){ 1, MS, .before = 5 * SECOND,
							  .after = SECOND, .keep = KEEP, LOGBOOK });
	messages_catch();
	return 0;
}

static int release(void **state)
{
	simulated_free(device);
	return 0;
}

static const struct read_back *logbook(void)
{
	return read_back_logbook(device->memory.bytes, device->id, &size);
}

static void say_line(u64 level, u64 seed)
{
	g_autofree char *text = g_compute_checksum_for_data(G_CHECKSUM_MD5, (u8 *)&seed,
							    sizeof(seed));

	loop_deliver_note(&device->loop, NOTE_KMSG, device->loop.time, level, 0,
			  (struct bytes){ (u8 *)text, strlen(text) });
}

/* A phase has its index as the place of its samples. */
static void weights_follow_rates_that_change_a_thousandfold(void **state)
{
	static const u64 intervals[] = { MS, 200 * MS, MS / 5, 20 * MS, 2 * MS };
	u64 made[ARRAY_SIZE(intervals)] = { 0 }, weights[ARRAY_SIZE(intervals)] = { 0 };
	const struct read_back *back;

	simulated_start(device);
	for (; device->ip < ARRAY_SIZE(intervals); device->ip++) {
		made[device->ip] = device->nr_made;
		device->interval = intervals[device->ip];
		simulated_run(60 * SECOND, device, NULL);
		made[device->ip] = device->nr_made - made[device->ip];
	}
	device->ip--;
	assert_int_equal(simulated_finish(device), 0);

	back = logbook();
	for (u32 i = 0; i < back->samples->len; i++)
		weights[sample_read(back, i)->ip] += sample_read(back, i)->weight;
	for (size_t i = 0; i < ARRAY_SIZE(intervals); i++)
		assert_in_range(weights[i], made[i] * 9 / 10, made[i] * 11 / 10);
	assert_int_equal(back->lost, 0);
	assert_true(back->samples->len < device->nr_made / 20);
}

static void no_storm_takes_more_than_the_budget_or_starves_the_samples(void **state)
{
	const struct read_back *back;
	u64 lines = 0;

	device->interval = 5 * MS;
	device->memory.sink.traits.segment_time = SECOND;
	device->loop.flush_time = 10 * MS;
	simulated_start(device);
	for (u64 end = simulated_now + KEEP; simulated_now < end; lines++) {
		say_line(lines % 8, lines);
		simulated_run(10 * MS, device, NULL);
	}
	assert_int_equal(simulated_finish(device), 0);

	back = logbook();
	assert_true(notes_read(back, NOTE_INFO) < 2 * LOGBOOK / (4 * KIB));
	assert_in_range(size, LOGBOOK / 3, LOGBOOK - 8 * KIB);
	assert_int_equal(notes_read(back, NOTE_KMSG) + back->losses[LOSS_LOGBOOK], lines);
	assert_in_range(back->weight, device->nr_made * 19 / 20, device->nr_made * 21 / 20);
}

static void an_error_gets_through_a_storm_of_lesser_lines(void **state)
{
	u64 before;

	simulated_start(device);
	for (u64 i = 0; i < 5000; i++)
		say_line(6, i);
	before = device->logbook_recorder.unreported[LOSS_LOGBOOK];
	assert_true(before > 0);
	say_line(3, 0);
	assert_int_equal(device->logbook_recorder.unreported[LOSS_LOGBOOK], before);
	assert_int_equal(simulated_finish(device), 0);
}

static void a_trigger_is_flushed_whatever_came_before_it(void **state)
{
	simulated_start(device);
	for (u64 i = 0; i < 5000; i++)
		say_line(3, i);
	simulated_fire(device);
	simulated_run(10 * MS, device, NULL);
	assert_int_equal(notes_read(logbook(), NOTE_TRIGGER), 1);
	assert_true(logbook()->losses[LOSS_LOGBOOK] > 0);
	assert_int_equal(simulated_finish(device), 0);
}

static void a_trigger_stores_the_readings_that_wait(void **state)
{
	static struct vitals readings[2], merged;
	static struct vitals_notes notes;
	struct output *output = &device->tiers.output;
	u64 seed = 1;

	device->tiers.vitals = device->logbook.vitals = &notes;
	device->logbook.merged = &merged;
	simulated_start(device);
	for (int i = 0; !merged.nr_rows; i++) {
		busy_vitals(&seed, &readings[i % 2], &readings[(i + 1) % 2]);
		output->put_vitals(output, &readings[(i + 1) % 2]);
	}
	simulated_fire(device);
	simulated_run(10 * MS, device, NULL);
	assert_int_equal(merged.nr_rows, 0);
	assert_int_equal(device->memory.flushed, device->memory.bytes->len);
	assert_int_equal(simulated_finish(device), 0);
}

static void scan_slowly(struct recorder *recorder)
{
	say_line(6, 0);
}

static void a_line_that_comes_during_the_first_scan_is_kept(void **state)
{
	const struct describer *describers[] = { device->detail.describers[0],
						 &(struct describer){ .scan = scan_slowly }, NULL };

	device->detail.describers = describers;
	simulated_start(device);
	assert_int_equal(simulated_finish(device), 0);
	assert_int_equal(notes_read(logbook(), NOTE_KMSG), 1);
}

static u32 request(struct lookups *lookups)
{
	return 0;
}

static bool is_done(struct lookups *lookups, u32 ticket, bool wait)
{
	return false;
}

static void a_trigger_while_names_are_awaited_begins_an_incident(void **state)
{
	device->tiers.window.lookups = &(struct lookups){ request, is_done };
	simulated_start(device);
	simulated_fire(device);
	simulated_run(2 * SECOND, device, NULL);
	assert_int_equal(device->tiers.window.state, WINDOW_CLOSING);
	simulated_fire(device);
	assert_int_equal(simulated_finish(device), 0);
	assert_int_equal(device->memory.nr_begun, 2);
}

static void a_view_of_both_tiers_counts_nothing_twice(void **state)
{
	const struct read_back *back;

	simulated_start(device);
	simulated_run(20 * SECOND, device, NULL);
	simulated_fire(device);
	simulated_run(20 * SECOND, device, NULL);
	assert_int_equal(simulated_finish(device), 0);
	assert_int_equal(device->memory.nr_begun, 1);
	assert_int_equal(device->memory.nr_ended, 1);
	assert_true(device->memory.first_sequence > 0);

	back = read_back(device->memory.bytes, device->id);
	assert_int_equal(back->weight, device->nr_made);
	assert_int_equal(notes_read(back, NOTE_TRIGGER), 1);
}

static void a_ring_that_is_too_small_is_refused(void **state)
{
	device->memory.sink.traits.logbook_bytes = 16 * KIB;
	assert_true(simulated_start(device) < 0);
	assert_true(messages_said("--keep"));
	assert_true(simulated_finish(device) < 0);
	assert_int_equal(device->memory.bytes->len, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make, release)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(weights_follow_rates_that_change_a_thousandfold),
		TEST(no_storm_takes_more_than_the_budget_or_starves_the_samples),
		TEST(an_error_gets_through_a_storm_of_lesser_lines),
		TEST(a_trigger_is_flushed_whatever_came_before_it),
		TEST(a_trigger_stores_the_readings_that_wait),
		TEST(a_line_that_comes_during_the_first_scan_is_kept),
		TEST(a_trigger_while_names_are_awaited_begins_an_incident),
		TEST(a_view_of_both_tiers_counts_nothing_twice),
		TEST(a_ring_that_is_too_small_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
