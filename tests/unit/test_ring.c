/* SPDX-License-Identifier: MIT */
/* The ring on emulated media: wrapping, reopening, wear, errors and whose device it is. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "drivers/sink/ring/ring.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/emulated.h"

#define BLOCKS_PER_SEGMENT 4

static const struct geometry *const geometries[] = { &disk_geometry, &nor_geometry, &nand_geometry,
						     &ram_geometry };

static struct ring ring;
static struct block_header next;

static int reopen(struct emulated *device, bool may_format)
{
	next = (struct block_header){};
	return ring_open_device(&ring, &device->medium, may_format, &next.recording);
}

static int put(u32 count)
{
	struct block block;
	int error = 0;

	for (; count-- && !error; next.sequence++) {
		next.flags = BLOCK_RING |
			     (next.sequence % BLOCKS_PER_SEGMENT ? 0 :
								   BLOCK_SEGMENT | BLOCK_RESTART);
		next.size = TEST_PAYLOAD_MIN +
			    (next.sequence + 1) * 2654435761u % (BLOCK_PAYLOAD_MAX - 3);
		error = ring_write(&ring, &block, test_block(&block, next, next.sequence));
	}
	return error;
}

static struct emulated *recorded(const struct geometry *geometry, u32 blocks)
{
	struct emulated *device = emulated_new(geometry);

	assert_int_equal(reopen(device, false), 0);
	assert_int_equal(put(blocks), 0);
	assert_int_equal(ring_flush(&ring), 0);
	return device;
}

/* The newest recording has no damage and runs up to the last block. Returns its first. */
static u32 assert_intact(const struct emulated *device)
{
	const struct input_recording *newest;
	struct input *input;
	u32 first;

	assert_int_equal(input_from_bytes("ring", device->bytes, device->medium.size, &input), 0);
	newest = &input->recordings[input->nr_recordings - 1];
	first = next.sequence - newest->nr_blocks;
	assert_int_equal(newest->number, next.recording);
	assert_int_equal(newest->wrapped, first != 0);
	assert_true(newest->ring && newest->blocks[0].flags & BLOCK_SEGMENT);
	for (size_t i = 0; i < newest->nr_blocks; i++)
		assert_int_equal(test_block_id(&newest->blocks[i]), first + i);
	for (size_t i = 0; i < input->nr_recordings; i++)
		assert_int_equal(input->recordings[i].damaged_bytes, 0);
	input_close(input);
	return first;
}

static void wrapping_and_reopening_are_no_damage(void **state)
{
	for (size_t g = 0; g < ARRAY_SIZE(geometries); g++) {
		struct emulated *device = recorded(geometries[g], 1);

		for (u32 run = 2; run < 12; run++) {
			assert_int_equal(reopen(device, false), 0);
			assert_int_equal(next.recording, run);
			for (u32 step = 0; step < run * run / 2; step++) {
				assert_int_equal(put(1 + step % 3), 0);
				assert_int_equal(ring_flush(&ring), 0);
				assert_true(next.sequence - assert_intact(device) >=
					    min(next.sequence, 10));
			}
		}
		emulated_free(device);
	}
}

static void an_idle_ring_is_not_written(void **state)
{
	struct emulated *device = recorded(&disk_geometry, 3);
	u64 written = device->bytes_written;

	device->failing_syncs = 1;
	assert_int_equal(ring_flush(&ring), 0);
	assert_int_equal(device->bytes_written, written);
	assert_int_equal(device->failing_syncs, 1);
	emulated_free(device);
}

static void flash_wears_evenly_across_restarts(void **state)
{
	struct emulated *device = recorded(&nand_geometry, 1);
	u32 least = UINT32_MAX, most = 0;

	for (u32 run = 0; run < 200; run++) {
		assert_int_equal(reopen(device, false), 0);
		assert_int_equal(put(1 + run % 17) | ring_flush(&ring), 0);
	}
	for (u32 i = 0; i < nand_geometry.size / nand_geometry.erase_unit; i++) {
		if (nand_geometry.bad & BIT(i))
			continue;
		least = min(least, device->erases[i]);
		most = max(most, device->erases[i]);
	}
	assert_true(least > 40 && most - least <= 1);
	emulated_free(device);
}

static void a_large_ring_opens_after_reading_little(void **state)
{
	struct geometry large = { "large", MEDIUM_BLOCK_DEVICE, 48 * MIB, FILE_WRITE_UNIT };
	struct emulated *device = recorded(&large, 1);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (u32 run = 2; run < 12; run++) {
		struct emulated *cut;
		struct ring_state found;
		struct input *input;
		const struct input_recording *newest;

		assert_int_equal(reopen(device, false), 0);
		assert_int_equal(next.recording, run);
		assert_int_equal(put(700 * run), 0);
		cut = emulated_cut(device, random, true);
		emulated_free(device);
		device = cut;

		/* The host reads every byte, so it knows of any newer block. */
		ring_scan(&device->medium, &found);
		assert_in_range(device->bytes_read, 1, 4 * MIB);
		assert_int_equal(input_from_bytes("large", device->bytes, large.size, &input), 0);
		newest = &input->recordings[input->nr_recordings - 1];
		assert_int_equal(found.newest.recording, newest->number);
		assert_true(found.newest.sequence >=
			    newest->blocks[newest->nr_blocks - 1].sequence);
		input_close(input);
	}
	emulated_free(device);
}

static void a_write_error_loses_nothing(void **state)
{
	for (size_t g = 0; g < ARRAY_SIZE(geometries); g++) {
		for (u32 before = 1; before < 70; before++) {
			struct emulated *device = recorded(geometries[g], before);

			assert_int_equal(put(before % 2), 0);
			device->failing_writes = 1;
			assert_int_equal(put(3) | ring_flush(&ring), 0);
			assert_true(messages_said("going on"));
			assert_true(next.sequence - assert_intact(device) >= 4);
			assert_int_equal(reopen(device, false), 0);
			assert_int_equal(next.recording, 2);
			emulated_free(device);
		}
	}
}

static void an_erase_error_costs_one_erase_unit(void **state)
{
	struct emulated *device = recorded(&nor_geometry, 60);

	device->failing_erases = 1;
	for (int i = 0; i < 100; i++) {
		assert_int_equal(put(1) | ring_flush(&ring), 0);
		assert_intact(device);
	}
	assert_true(messages_said("going on"));
	assert_int_equal(__builtin_popcountll(device->geometry.bad), 1);
	emulated_free(device);
}

static void a_dead_medium_ends_the_recording(void **state)
{
	struct emulated *device = recorded(&disk_geometry, 4);
	int error = 0;

	device->failing_syncs = UINT32_MAX;
	for (int i = 0; i < RING_FAILURES_MAX && !error; i++)
		error = put(1) | ring_flush(&ring);
	assert_int_equal(error, -EIO);
	assert_true(messages_said("giving up"));

	device->failing_syncs = 0;
	assert_int_equal(reopen(device, false), 0);
	device->failing_writes = UINT32_MAX;
	assert_int_equal(put(1), -EIO);
	assert_true(messages_said("giving up"));
	emulated_free(device);
}

static void one_foreign_byte_needs_format_device(void **state)
{
	static const u32 places[] = { 0, 510, 40 * KIB, 64 * KIB - 1 };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(places); i++) {
		struct emulated *device = emulated_new(i % 2 ? &nor_geometry : &ram_geometry);

		device->bytes[places[i / 2]] = 'B';
		assert_int_equal(reopen(device, false), -EEXIST);
		assert_true(messages_said("--format-device"));
		assert_int_equal(device->odometer, 0);
		assert_int_equal(reopen(device, true) | put(2) | ring_flush(&ring), 0);
		/* With a ring on it, the option destroys nothing. */
		assert_int_equal(reopen(device, true), 0);
		assert_int_equal(next.recording, 2);
		emulated_free(device);
	}
}

static void a_file_system_that_holds_a_ring_is_no_ring(void **state)
{
	struct geometry larger = { "partition", MEDIUM_BLOCK_DEVICE, 512 * KIB, FILE_WRITE_UNIT };
	struct emulated *inner = recorded(&disk_geometry, 100), *outer = emulated_new(&larger);

	memcpy(outer->bytes + 8 * KIB, inner->bytes, disk_geometry.size);
	assert_int_equal(reopen(outer, false), -EEXIST);
	assert_int_equal(reopen(outer, true) | put(2) | ring_flush(&ring), 0);
	assert_int_equal(assert_intact(outer), 0);
	emulated_free(inner);
	emulated_free(outer);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wrapping_and_reopening_are_no_damage),
		cmocka_unit_test(an_idle_ring_is_not_written),
		cmocka_unit_test(flash_wears_evenly_across_restarts),
		cmocka_unit_test(a_large_ring_opens_after_reading_little),
		cmocka_unit_test(a_write_error_loses_nothing),
		cmocka_unit_test(an_erase_error_costs_one_erase_unit),
		cmocka_unit_test(a_dead_medium_ends_the_recording),
		cmocka_unit_test(one_foreign_byte_needs_format_device),
		cmocka_unit_test(a_file_system_that_holds_a_ring_is_no_ring),
	};

	messages_catch();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
