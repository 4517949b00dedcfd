// SPDX-License-Identifier: MIT
/* Two recorders side by side: whatever befalls one, the other records every sample. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "core/recorder/snapshot.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/read_back.h"
#include "tests/unit/support/simulated.h"

#include <cmocka.h>

#define MS     NSEC_PER_MSEC
#define SECOND NSEC_PER_SEC

static struct simulated *device, *bystander;

static void start(struct simulated_setup setup)
{
	setup.id = 1;
	setup.interval = setup.interval ?: MS;
	device = simulated_new(&setup);
	bystander = simulated_new(&(struct simulated_setup){ 2, 3 * MS });
	messages_catch();
	assert_int_equal(simulated_start(device), 0);
	assert_int_equal(simulated_start(bystander), 0);
}

static void run(u64 time)
{
	simulated_run(time, device, bystander, NULL);
}

static const struct read_back *finish(void)
{
	assert_int_equal(simulated_finish(device), 0);
	return read_back(device->memory.bytes, device->id);
}

static int check_bystander(void **state)
{
	const struct read_back *back;

	assert_int_equal(simulated_finish(bystander), 0);
	back = read_back(bystander->memory.bytes, bystander->id);
	assert_int_equal(back->samples->len, bystander->nr_made);
	assert_int_equal(back->weight, bystander->nr_made);
	assert_int_equal(back->lost + notes_read(back, NOTE_TRIGGER), 0);
	assert_true(back->is_complete);
	simulated_free(device);
	simulated_free(bystander);
	return 0;
}

static void a_ring_that_wraps_keeps_its_newest_samples_with_their_names(void **state)
{
	const struct read_back *back;

	start((struct simulated_setup){ .ring_size = 64 * KIB });
	run(60 * SECOND);
	back = finish();
	assert_true(back->is_wrapped && back->is_complete);
	assert_true(device->writer.bytes > 3 * 64 * KIB);
	assert_int_equal(back->runs, 1);
	assert_int_equal(last_read(back)->number, device->nr_made - 1);
	assert_true(back->samples->len > device->nr_made * 48 * KIB / device->writer.bytes);
	assert_int_equal(back->lost + back->damaged_bytes, 0);
}

static unsigned int nr_asked;
static bool wants_more;

static bool count_sample(struct recorder *recorder, const struct record *sample)
{
	nr_asked++;
	return wants_more;
}

static unsigned int asked_in_ten_samples(void)
{
	nr_asked = 0;
	run(10 * MS);
	loop_catch_up(&device->loop);
	return nr_asked;
}

static void a_describer_that_is_done_is_asked_again_only_after_a_change(void **state)
{
	static const struct describer counter = { .describe_sample = count_sample };
	static const struct describer *const describers[] = { &counter, NULL };

	start((struct simulated_setup){ 0 });
	device->detail.describers = describers;
	wants_more = true;
	assert_in_range(asked_in_ten_samples(), 10, 11);
	wants_more = false;
	assert_int_equal(asked_in_ten_samples(), 1);
	assert_int_equal(asked_in_ten_samples(), 0);
	loop_deliver_note(&device->loop, NOTE_KMSG, device->loop.time, 0, 0, (struct bytes){ 0 });
	assert_int_equal(asked_in_ten_samples(), 1);
	recorder_cut(&device->detail);
	assert_int_equal(asked_in_ten_samples(), 1);
	device->tasks.saw_loss = true;
	assert_int_equal(asked_in_ten_samples(), 1);
	device->id++;
	assert_int_equal(asked_in_ten_samples(), 1);
	assert_int_equal(simulated_finish(device), 0);
}

static void the_first_flush_comes_within_a_second(void **state)
{
	start((struct simulated_setup){ 0 });
	device->loop.flush_time = 3600 * SECOND;
	run(SECOND);
	assert_int_equal(device->memory.flushed, device->memory.bytes->len);
	assert_true(read_back(device->memory.bytes, 1)->samples->len > 990);
	finish();
}

static void only_the_windows_around_triggers_are_stored(void **state)
{
	const struct read_back *back;
	u64 first, second;

	start((struct simulated_setup){
		.only_windows = true, .before = 2 * SECOND, .after = SECOND });
	run(30 * SECOND);
	assert_int_equal(device->memory.bytes->len, 0);
	first = simulated_now;
	simulated_fire(device);
	run(30 * SECOND);
	/* A trigger within a window extends it. */
	simulated_fire(device);
	run(SECOND / 2);
	second = simulated_now;
	simulated_fire(device);
	run(30 * SECOND);

	back = finish();
	assert_int_equal(back->runs, 2);
	assert_int_equal(notes_read(back, NOTE_TRIGGER), 3);
	assert_in_range(first - sample_read(back, 0)->time, 2 * SECOND, 3 * SECOND + 2 * MS);
	assert_in_range(last_read(back)->time - second, SECOND - 2 * MS, SECOND);
	assert_in_range(back->samples->len, 6500 - 2, 8500 + 2);
	assert_int_equal(back->lost + back->damaged_bytes, 0);
}

static void a_short_flush_interval_does_not_shorten_a_window(void **state)
{
	u64 fired;

	start((struct simulated_setup){
		.interval = 10 * MS, .only_windows = true, .before = 30 * SECOND });
	device->loop.flush_time = 20 * MS;
	run(100 * SECOND);
	fired = simulated_now;
	simulated_fire(device);
	run(SECOND);
	assert_true(fired - sample_read(finish(), 0)->time >= 30 * SECOND);
}

static void a_window_that_ram_cannot_hold_says_so(void **state)
{
	start((struct simulated_setup){ .only_windows = true, .before = 60 * SECOND });
	run(100 * SECOND);
	simulated_fire(device);
	assert_true(messages_said("holds less than --before"));
	run(SECOND);
	assert_non_null(strstr(finish()->warnings->str, "holds less than --before"));
}

static void a_slow_sink_gets_thinned_samples_that_keep_their_weight(void **state)
{
	const struct read_back *back;

	start((struct simulated_setup){ 0 });
	device->memory.is_stalled = true;
	while (device->detail.thinned < 20000)
		run(SECOND);
	device->memory.is_stalled = false;
	run(5 * SECOND);
	back = finish();
	assert_int_equal(back->lost, 0);
	assert_int_equal(back->samples->len + device->detail.thinned, device->nr_made);
	assert_in_range(back->weight, device->nr_made * 99 / 100, device->nr_made * 101 / 100);
	assert_int_equal(last_read(back)->weight, 1);
}

static void losses_are_counted_even_while_the_queue_is_full(void **state)
{
	const struct read_back *back;
	u64 marks = 0;

	start((struct simulated_setup){ 0 });
	device->memory.is_stalled = true;
	for (; !device->detail.unreported[LOSS_SIDE_BAND]; marks++) {
		g_autofree char *text = g_compute_checksum_for_data(G_CHECKSUM_SHA512, (u8 *)&marks,
								    sizeof(marks));

		loop_deliver_note(&device->loop, NOTE_MARK, device->loop.time, 0, 0,
				  (struct bytes){ (u8 *)text, strlen(text) });
	}
	loop_deliver_loss(&device->loop, 87251);
	run(5 * SECOND);
	device->memory.is_stalled = false;

	back = finish();
	assert_int_equal(back->losses[LOSS_KERNEL], 87251);
	assert_int_equal(back->losses[LOSS_SIDE_BAND] + notes_read(back, NOTE_MARK), marks);
	assert_int_equal(back->losses[LOSS_SINK] + back->samples->len, device->nr_made);
	assert_true(back->losses[LOSS_SINK] > 4000);
	assert_int_equal(back->lost, device->detail.lost);
}

static void a_sink_that_fails_ends_its_run_and_keeps_what_it_had(void **state)
{
	const struct read_back *back;

	start((struct simulated_setup){ 0 });
	run(5 * SECOND);
	device->memory.write_result = -ENOSPC;
	run(5 * SECOND);
	assert_int_equal(device->result, -ENOSPC);
	assert_int_equal(simulated_finish(device), -ENOSPC);
	back = read_back(device->memory.bytes, 1);
	assert_false(back->is_complete);
	assert_int_equal(back->runs, 1);
	assert_in_range(back->samples->len, 4990, 5000);
}

static void a_sink_that_stalls_for_good_is_given_up_at_the_end(void **state)
{
	start((struct simulated_setup){ 0 });
	device->memory.is_stalled = true;
	run(SECOND);
	assert_int_equal(simulated_finish(device), -ETIMEDOUT);
	assert_true(messages_said("the output has stalled"));
}

static void a_sink_that_appears_late_gets_all_and_has_its_own_defaults(void **state)
{
	struct sink_traits *traits;
	const struct read_back *back;
	struct block_header header;
	u32 size;

	start((struct simulated_setup){ .sink_is_late = true });
	traits = &device->memory.sink.traits;
	traits->flush_time = 20 * MS;
	traits->payload_size = 100;
	run(5 * SECOND);
	device->memory.is_absent = false;
	run(SECOND + 100 * MS);
	size = device->memory.flushed;
	run(30 * MS);
	assert_true(device->memory.flushed > size);
	memcpy(&header, device->memory.bytes->data + size, sizeof(header));
	assert_in_range(header.size, 1, 100);
	back = finish();
	assert_int_equal(back->samples->len, device->nr_made);
}

static enum snapshot_state snapshot_with(int flush_result)
{
	struct snapshot snapshot = { &device->tiers, .data_losses = device->writer.data_losses };
	u64 made = device->nr_made;

	device->memory.flush_result = flush_result;
	snapshot_take(&snapshot, "snapshot");
	while (!snapshot_poll(&snapshot))
		run(10 * MS);
	if (snapshot.state == SNAPSHOT_STORED) {
		const struct read_back *back = read_back(device->memory.bytes, 1);

		assert_true(last_read(back)->number >= made);
	}
	return snapshot.state;
}

static void a_snapshot_is_stored_only_if_its_flush_succeeds(void **state)
{
	start((struct simulated_setup){ .only_windows = true, .before = SECOND, .after = SECOND });
	run(5 * SECOND);
	assert_int_equal(snapshot_with(0), SNAPSHOT_STORED);
	assert_int_equal(snapshot_with(SINK_DATA_LOST), SNAPSHOT_FAILED);
	assert_int_equal(snapshot_with(0), SNAPSHOT_STORED);
	assert_int_equal(snapshot_with(-EIO), SNAPSHOT_FAILED);
	assert_int_equal(simulated_finish(device), -EIO);
}

#define TEST(name) cmocka_unit_test_teardown(name, check_bystander)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_ring_that_wraps_keeps_its_newest_samples_with_their_names),
		TEST(a_describer_that_is_done_is_asked_again_only_after_a_change),
		TEST(the_first_flush_comes_within_a_second),
		TEST(only_the_windows_around_triggers_are_stored),
		TEST(a_short_flush_interval_does_not_shorten_a_window),
		TEST(a_window_that_ram_cannot_hold_says_so),
		TEST(a_slow_sink_gets_thinned_samples_that_keep_their_weight),
		TEST(losses_are_counted_even_while_the_queue_is_full),
		TEST(a_sink_that_fails_ends_its_run_and_keeps_what_it_had),
		TEST(a_sink_that_stalls_for_good_is_given_up_at_the_end),
		TEST(a_sink_that_appears_late_gets_all_and_has_its_own_defaults),
		TEST(a_snapshot_is_stored_only_if_its_flush_succeeds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
