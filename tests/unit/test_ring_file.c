/* SPDX-License-Identifier: MIT */
/* A ring file, through the sink's interface: failed syncs, and what others do to it meanwhile. */
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>
#include <glib.h>

#include "drivers/sink/ring/ring_copy.h"
#include "drivers/sink/sinks.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/scratch_folder.h"

#define SIZE (256 * KIB)

static union sink_storage storage;
static struct sink *sink;
static struct block_header next;

static void open_ring(const char *path, u64 size)
{
	assert_int_equal(
		sink_open(&storage, &(struct sink_settings){ .path = path, .size = size }, &sink),
		0);
	next = (struct block_header){ .flags = BLOCK_RING | BLOCK_SEGMENT | BLOCK_RESTART,
				      .size = 3000,
				      .recording = sink->traits.recording };
}

/* Writes and flushes. Returns the worst result. */
static int put(u32 count)
{
	struct block block;
	int result = 0;

	for (; count--; next.sequence++)
		result |= sink->write(sink, &block, test_block(&block, next, next.sequence));
	return result | sink->flush(sink);
}

static void make_ring(const char *path, u64 size, u32 blocks)
{
	open_ring(path, size);
	assert_int_equal(put(blocks), 0);
	sink->close(sink, false);
}

static u64 size_of(const char *path)
{
	struct stat status;

	assert_int_equal(stat(path, &status), 0);
	return status.st_size;
}

/* Returns how many blocks the newest recording has, which must end with the last one written. */
static size_t blocks_in(const char *path)
{
	const struct input_recording *newest;
	struct input *input;
	size_t count;

	assert_int_equal(input_open(path, &input), 0);
	newest = &input->recordings[input->nr_recordings - 1];
	count = newest->nr_blocks;
	assert_int_equal(test_block_id(&newest->blocks[count - 1]), next.sequence - 1);
	input_close(input);
	return count;
}

static int failing_sync(const struct medium *medium)
{
	return -EIO;
}

static void a_failed_sync_is_never_a_success(void **state)
{
	int (*sync)(const struct medium *medium);

	open_ring("ring", SIZE);
	sync = storage.ring.medium.sync;
	storage.ring.medium.sync = failing_sync;
	assert_int_equal(put(1), SINK_DATA_LOST);
	assert_true(messages_said("Input/output error"));
	storage.ring.medium.sync = sync;
	assert_int_equal(put(1), 0);

	/* At the end of a lap it is write() that syncs. */
	storage.ring.medium.sync = failing_sync;
	for (int result = 0; result != SINK_DATA_LOST; next.sequence++) {
		struct block block;

		assert_true(next.sequence < SIZE / next.size + 2);
		result = sink->write(sink, &block, test_block(&block, next, next.sequence));
	}
	sink->close(sink, false);
}

static void a_copy_whose_sync_failed_has_failed(void **state)
{
	struct ring_state found;
	struct medium medium;

	make_ring("ring", SIZE, 5);
	assert_int_equal(medium_open(&medium, "ring", O_RDONLY, 0), 0);
	ring_scan(&medium, &found);
	open_ring("other", SIZE);
	storage.ring.medium.sync = failing_sync;
	assert_int_equal(ring_copy(&medium, &found, sink), -EIO);
	assert_true(messages_said("not whole"));
	medium_close(&medium);
}

static void a_deleted_or_renamed_ring_is_rescued(void **state)
{
	open_ring("ring", SIZE);
	assert_int_equal(put(5) | chdir("/") | put(1) | chdir(*state), 0);
	assert_false(messages_said("ring"));

	assert_int_equal(unlink("ring") | put(2), 0);
	assert_true(messages_said("was deleted"));
	assert_int_equal(rename("ring", "other") | put(2), 0);
	assert_true(messages_said("was renamed"));
	assert_int_equal(rename("ring", "other") | close(creat("ring", 0644)) | put(2) | put(2), 0);
	assert_int_equal(blocks_in("ring"), 14);
	assert_int_equal(size_of("ring"), SIZE);
	sink->close(sink, false);
}

static void a_truncated_ring_gets_its_size_back(void **state)
{
	static const u32 sizes[] = { 0, 100, 4096, 10000, 128 * KIB, SIZE - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		for (u32 before = 2; before < 200; before += 27) {
			unlink("ring");
			open_ring("ring", SIZE);
			assert_int_equal(put(before) | truncate("ring", sizes[i]), 0);
			assert_int_equal(put(before % 2), SINK_DATA_LOST);
			assert_true(messages_said("was truncated"));
			assert_int_equal(put(3), 0);
			assert_true(blocks_in("ring") >= 3);
			assert_int_equal(size_of("ring"), SIZE);
			sink->close(sink, false);
			open_ring("ring", 0);
			assert_int_equal(next.recording, 2);
			assert_int_equal(size_of("ring"), SIZE);
			sink->close(sink, false);
		}
	}
}

static void another_ring_in_its_place_is_added_to(void **state)
{
	for (int i = 0; i < 3; i++)
		make_ring("other", SIZE, 2);
	open_ring("ring", SIZE);
	assert_int_equal(put(1) | rename("other", "ring"), 0);
	assert_int_equal(put(1), SINK_DATA_LOST);
	assert_int_equal(put(2), 0);
	assert_int_equal(blocks_in("ring"), 2);
	sink->close(sink, false);
	open_ring("ring", 0);
	assert_int_equal(next.recording, 5);
	sink->close(sink, false);
}

static void a_foreign_file_in_its_place_is_left_alone(void **state)
{
	open_ring("ring", SIZE);
	assert_true(g_file_set_contents("ring", "notes", -1, NULL));
	assert_int_equal(put(1), -EEXIST);
	sink->close(sink, true);
	assert_int_equal(size_of("ring"), 5);
}

static void a_ring_found_truncated_gets_the_size_asked_for(void **state)
{
	static const u32 sizes[] = { 32 * KIB, 100000, 128 * KIB };

	for (size_t i = 0; i <= ARRAY_SIZE(sizes); i++) {
		unlink("ring");
		make_ring("ring", 4 * MIB, 800);
		if (i < ARRAY_SIZE(sizes)) {
			assert_int_equal(truncate("ring", sizes[i]), 0);
		} else {
			/* As it is left by a writer that did not notice. */
			struct block block;
			int fd = open("ring", O_WRONLY | O_TRUNC);

			test_block(&block, next, 0);
			assert_int_equal(pwrite(fd, &block, sizeof(block), 3 * MIB), sizeof(block));
			close(fd);
		}
		for (u32 recording = 2; recording < 4; recording++) {
			make_ring("ring", 4 * MIB, 3);
			assert_int_equal(messages_said("has been cut"), recording == 2);
			assert_int_equal(next.recording, recording);
			assert_int_equal(size_of("ring"), 4 * MIB);
			assert_int_equal(blocks_in("ring"), 3);
		}
	}
}

static void a_whole_ring_keeps_its_size(void **state)
{
	for (u32 blocks = 1; blocks < 50; blocks++) {
		make_ring("ring", blocks == 1 ? RING_SIZE_MIN : 0, blocks);
		assert_int_equal(size_of("ring"), RING_SIZE_MIN);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_failed_sync_is_never_a_success),
		SCRATCH_TEST(a_copy_whose_sync_failed_has_failed),
		SCRATCH_TEST(a_deleted_or_renamed_ring_is_rescued),
		SCRATCH_TEST(a_truncated_ring_gets_its_size_back),
		SCRATCH_TEST(another_ring_in_its_place_is_added_to),
		SCRATCH_TEST(a_foreign_file_in_its_place_is_left_alone),
		SCRATCH_TEST(a_ring_found_truncated_gets_the_size_asked_for),
		SCRATCH_TEST(a_whole_ring_keeps_its_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
