// SPDX-License-Identifier: MIT
/* A ring file with tiers, through the sink's interface: older rings, other writers, and copies. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include <cmocka.h>
#include <glib.h>

#include "drivers/sink/ring/ring_copy.h"
#include "drivers/sink/sinks.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/scratch_folder.h"

#define SIZE (512 * KIB)

/* How many blocks the host finds. */
struct census {
	u32 detail, pinned, logbook;
	u64 damage;
};

static union sink_storage storage;
static struct sink *sink;
static u32 sequences[2];

static void open_ring(const char *path, struct sink_settings settings)
{
	settings.path = path;
	settings.size = settings.size ?: SIZE;
	assert_int_equal(sink_open(&storage, &settings, &sink), 0);
	sequences[0] = sequences[1] = 0;
}

static void open_with_tiers(const char *path)
{
	open_ring(path, (struct sink_settings){ .keep = NSEC_PER_SEC });
}

/* Each block is a segment. Writes and flushes, and returns the worst result. */
static int put(enum block_tier tier, u32 count)
{
	struct block_header header = { .flags = BLOCK_RING | BLOCK_SEGMENT | BLOCK_RESTART | tier,
				       .size = 1500,
				       .recording = sink->traits.recording };
	struct block block;
	int result = 0;

	while (count--) {
		header.sequence = sequences[tier == BLOCK_LOGBOOK]++;
		result |= sink->write(sink, &block, test_block(&block, header, header.sequence));
	}
	return result | sink->flush(sink);
}

static struct census count_in(const char *path, u32 number)
{
	struct census census = {};
	struct input *input;

	assert_int_equal(input_open(path, &input), 0);
	for (const struct input_recording *each = input->recordings;
	     each < input->recordings + input->nr_recordings; each++) {
		census.damage += each->damaged_bytes +
				 (each->logbook ? each->logbook->damaged_bytes : 0);
		if (each->number != number)
			continue;
		for (size_t i = 0; i < each->nr_blocks; i++)
			census.pinned += block_tier(each->blocks[i].flags) == BLOCK_PINNED;
		census.detail = each->nr_blocks - census.pinned;
		census.logbook = each->logbook ? each->logbook->nr_blocks : 0;
	}
	input_close(input);
	return census;
}

/* Leaves 5 pinned blocks and 21 of the logbook, the last of which are only in the journal. */
static void record_all_tiers(void)
{
	assert_int_equal(put(BLOCK_DETAIL, 10), 0);
	assert_int_equal(sink->begin_incident(sink, 1, 7) | put(BLOCK_DETAIL, 2), 0);
	assert_int_equal(sink->end_incident(sink) | put(BLOCK_DETAIL, 500), 0);
	assert_int_equal(put(BLOCK_LOGBOOK, 21), 0);
}

static void assert_all_tiers(const char *path, u32 number)
{
	struct census census = count_in(path, number);

	assert_int_equal(census.pinned, 5);
	assert_int_equal(census.logbook, 21);
	assert_int_equal(census.damage, 0);
}

static void a_ring_without_tiers_loses_only_its_oldest(void **state)
{
	for (u32 blocks = 1; blocks < 800; blocks += 7) {
		u32 before, last;
		struct input *input;

		unlink("ring");
		open_ring("ring", (struct sink_settings){});
		assert_int_equal(put(BLOCK_DETAIL, blocks), 0);
		sink->close(sink, false);
		before = count_in("ring", 1).detail;

		open_with_tiers("ring");
		assert_int_equal(sink->traits.recording, 2);
		assert_int_equal(put(BLOCK_DETAIL, 15) | put(BLOCK_LOGBOOK, 15), 0);
		sink->close(sink, false);
		/* Five slots are taken, and one is shared by the newest and the oldest. */
		assert_in_range(count_in("ring", 1).detail,
				min(before, (SIZE - 7 * SLOT_SIZE_MIN) / 1520), before);
		assert_int_equal(count_in("ring", 2).logbook, 15);
		assert_int_equal(count_in("ring", 2).damage, 0);
		assert_int_equal(input_open("ring", &input), 0);
		last = test_block_id(
			&input->recordings[0].blocks[input->recordings[0].nr_blocks - 1]);
		assert_int_equal(last, blocks - 1);
		input_close(input);
	}
}

static void a_recording_without_keep_spares_the_other_tiers(void **state)
{
	open_with_tiers("ring");
	record_all_tiers();
	sink->close(sink, false);
	open_ring("ring", (struct sink_settings){});
	assert_true(messages_said("keeps its logbook"));
	assert_int_equal(put(BLOCK_DETAIL, 2000), 0);
	sink->close(sink, false);
	assert_all_tiers("ring", 1);
	assert_int_equal(count_in("ring", 1).detail, 0);
}

static void with_the_detail_in_ram_an_incident_is_written_once(void **state)
{
	open_ring("ring", (struct sink_settings){ .keep = NSEC_PER_SEC, .detail_in_ram = true });
	assert_int_equal(sink->begin_incident(sink, 1, 0) | put(BLOCK_DETAIL, 9), 0);
	assert_int_equal(sink->end_incident(sink), 0);
	assert_int_equal(count_in("ring", 1).pinned, 9);
	assert_in_range(tiered_travelled(storage.ring.tiered), 9 * 1500,
			9 * 1500 + 2 * FILE_WRITE_UNIT);
	sink->close(sink, false);
}

static void copy_ring(const char *to, u64 size)
{
	struct sink_settings settings = { .path = to, .size = size };
	static union sink_storage other;
	struct ring_state found;
	struct medium medium;
	struct sink *copy;

	assert_int_equal(medium_open(&medium, "ring", O_RDONLY, 0), 0);
	ring_scan(&medium, &found);
	ring_copy_settings(&medium, &found, &settings);
	assert_int_equal(sink_open(&other, &settings, &copy), 0);
	assert_int_equal(ring_copy(&medium, &found, copy), 1);
	medium_close(&medium);
}

static void a_copy_has_all_tiers_and_keeps_them(void **state)
{
	open_with_tiers("ring");
	record_all_tiers();
	copy_ring("other", MIB);
	copy_ring("other", MIB);
	sink->close(sink, false);
	assert_all_tiers("other", 1);
	assert_int_equal(count_in("other", 2).detail, count_in("ring", 1).detail);

	open_ring("other", (struct sink_settings){ .size = MIB });
	assert_int_equal(put(BLOCK_DETAIL, 2000), 0);
	sink->close(sink, false);
	assert_all_tiers("other", 1);
	assert_all_tiers("other", 2);
}

static void a_deleted_ring_is_rescued_with_its_open_incident(void **state)
{
	open_with_tiers("ring");
	assert_int_equal(put(BLOCK_DETAIL, 10) | put(BLOCK_LOGBOOK, 20), 0);
	assert_int_equal(sink->begin_incident(sink, 1, 8) | unlink("ring") | put(BLOCK_DETAIL, 1),
			 0);
	assert_true(messages_said("was deleted"));
	assert_int_equal(put(BLOCK_DETAIL, 2) | sink->end_incident(sink), 0);
	assert_int_equal(put(BLOCK_LOGBOOK, 1) | put(BLOCK_DETAIL, 500), 0);
	sink->close(sink, false);
	assert_all_tiers("ring", 1);
}

static void a_truncated_ring_gets_its_size_back(void **state)
{
	static const u32 sizes[] = { 0, 100, 20000, 128 * KIB, SIZE - 1 };
	struct stat status;

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		bool is_open = i % 2;

		unlink("ring");
		open_with_tiers("ring");
		record_all_tiers();
		if (!is_open)
			sink->close(sink, false);
		assert_int_equal(truncate("ring", sizes[i / 2]), 0);
		if (is_open)
			assert_int_equal(put(BLOCK_DETAIL, 1), SINK_DATA_LOST);
		else
			open_with_tiers("ring");
		assert_int_equal(put(BLOCK_LOGBOOK, 30) | put(BLOCK_DETAIL, 500), 0);
		sink->close(sink, false);
		assert_true(count_in("ring", sink->traits.recording).logbook >= 30);
		assert_int_equal(stat("ring", &status), 0);
		assert_int_equal(status.st_size, SIZE);
	}
}

static void the_size_that_is_named_would_do(void **state)
{
	for (u64 bytes = 1; bytes < 100 * MIB; bytes = bytes * 3 / 2 + 1) {
		u64 size = ring_size_for_logbook(bytes, 0);

		assert_true(ring_logbook_bytes(size, 0) >= bytes);
		assert_true(ring_logbook_bytes(size / 2, 0) < bytes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_ring_without_tiers_loses_only_its_oldest),
		SCRATCH_TEST(a_recording_without_keep_spares_the_other_tiers),
		SCRATCH_TEST(with_the_detail_in_ram_an_incident_is_written_once),
		SCRATCH_TEST(a_copy_has_all_tiers_and_keeps_them),
		SCRATCH_TEST(a_deleted_ring_is_rescued_with_its_open_incident),
		SCRATCH_TEST(a_truncated_ring_gets_its_size_back),
		cmocka_unit_test(the_size_that_is_named_would_do),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
