/* SPDX-License-Identifier: MIT */
/* One damaged block, anywhere in a ring on any medium, costs no more than its own segment. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "drivers/sink/ring/ring.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/emulated.h"

#define BLOCKS_PER_SEGMENT 3
#define BLOCKS_MAX	   200
#define HEADER_BITS	   (8 * sizeof(struct block_header))

static const struct geometry file_geometry = { "file", MEDIUM_FILE, 96 * KIB, FILE_WRITE_UNIT };

static struct ring ring;

/* With --format-device, which would erase a ring that it did not know. */
static u32 reopen(struct emulated *device)
{
	u32 recording;

	if (device->geometry.kind == MEDIUM_FILE)
		assert_int_equal(ring_open_file(&ring, &device->medium, MIB, &recording), 0);
	else
		assert_int_equal(ring_open_device(&ring, &device->medium, true, &recording), 0);
	assert_int_equal(device->medium.size, device->geometry.size);
	return recording;
}

static void put(u32 recording, u32 first_id, u32 count)
{
	struct block_header header = { .recording = recording };
	struct block block;

	for (; header.sequence < count; header.sequence++) {
		bool starts = header.sequence % BLOCKS_PER_SEGMENT == 0;

		header.flags = BLOCK_RING | (starts ? BLOCK_SEGMENT | BLOCK_RESTART : 0);
		header.size = TEST_PAYLOAD_MIN + (header.sequence + 1) * 2654435761u % 4000;
		assert_int_equal(ring_write(&ring, &block,
					    test_block(&block, header, first_id + header.sequence)),
				 0);
	}
	assert_int_equal(ring_flush(&ring), 0);
}

static void read_back(const struct emulated *device, bool *seen)
{
	struct input *input;

	assert_int_equal(input_from_bytes("ring", device->bytes, device->medium.size, &input), 0);
	for (size_t r = 0; r < input->nr_recordings; r++)
		for (size_t i = 0; i < input->recordings[r].nr_blocks; i++)
			seen[test_block_id(&input->recordings[r].blocks[i])] = true;
	input_close(input);
}

/* Adds a block to a copy of @device in which @size bytes are changed, and sees what it holds. */
static void damage_and_add(const struct emulated *device, u64 offset, size_t size, u8 bits,
			   bool *seen)
{
	struct emulated *copy = emulated_new(&device->geometry);

	memcpy(copy->bytes, device->bytes, device->medium.size);
	for (size_t i = 0; i < size; i++)
		copy->bytes[offset + i] ^= bits;
	put(reopen(copy), BLOCKS_MAX, 1);
	read_back(copy, seen);
	emulated_free(copy);
}

static void damage_block(const struct emulated *device, const struct walk *walk)
{
	bool expected[BLOCKS_MAX + 1] = {};
	u32 segment = walk->header.sequence / BLOCKS_PER_SEGMENT;

	damage_and_add(device, 0, 0, 0, expected);
	/* Two bits of each byte of the header, and then all of the block. */
	for (u32 bit = 0; bit < HEADER_BITS + 4; bit += 4) {
		bool seen[BLOCKS_MAX + 1] = {};

		if (bit < HEADER_BITS)
			damage_and_add(device, walk_block_offset(walk) + bit / 8, 1,
				       BIT(bit % 8 + bit / 8 % 4), seen);
		else
			damage_and_add(device, walk_block_offset(walk), block_size(&walk->header),
				       0x5a, seen);
		for (u32 id = 0; id <= BLOCKS_MAX; id++)
			if (expected[id] && !seen[id] &&
			    (id / BLOCKS_PER_SEGMENT != segment || !walk->header.recording))
				fail_msg("bit %u of block %u cost block %u", bit,
					 walk->header.sequence, id);
	}
}

static void one_block_costs_one_segment(void **state)
{
	static const u32 lengths[] = { 8, 75, 130 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct emulated *device = emulated_new(*state);
		u32 blocks = lengths[i], index = 0;
		struct walk walk;

		assert_int_equal(ring_label(&ring, &device->medium), 0);
		put(1, 0, blocks);
		walk_start(&walk, &device->medium, 0, device->medium.size);
		for (; walk_next(&walk); index++)
			if (index < 2 || walk.header.sequence == blocks - 1 ||
			    walk.header.sequence == blocks - 5)
				damage_block(device, &walk);
		emulated_free(device);
	}
}

static void a_damaged_label_alone_is_still_a_ring(void **state)
{
	const struct geometry *geometries[] = { &disk_geometry, &nor_geometry, &ram_geometry };

	for (u32 bit = 0; bit < HEADER_BITS; bit++) {
		struct emulated *device = emulated_new(geometries[bit % ARRAY_SIZE(geometries)]);
		struct ring_state found;
		u32 recording;

		assert_int_equal(ring_label(&ring, &device->medium), 0);
		device->bytes[bit / 8] ^= BIT(bit % 8);
		ring_scan(&device->medium, &found);
		assert_true(found.is_ring);
		assert_int_equal(ring_open_device(&ring, &device->medium, false, &recording), 0);
		emulated_free(device);
	}
}

/* As in a tar archive, behind a header of one page, and in the nodes of JFFS2. */
static void a_ring_inside_something_else_is_no_ring(void **state)
{
	static const struct {
		const struct geometry *geometry;
		u32 blocks, header, node;
	} cases[] = {
		{ &disk_geometry, 8, 512, 40 * KIB },	  { &disk_geometry, 100, 512, 40 * KIB },
		{ &disk_geometry, 8, 4 * KIB, 40 * KIB }, { &nor_geometry, 8, 68, 4 * KIB },
		{ &nor_geometry, 100, 68, 4 * KIB },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct emulated *inner = emulated_new(&disk_geometry);
		struct emulated *outer = emulated_new(cases[i].geometry);
		u8 *to = outer->bytes;
		u32 recording;

		put(reopen(inner), 0, cases[i].blocks);
		for (u32 at = 0; at < 40 * KIB; at += cases[i].node)
			to = mempcpy((u8 *)memset(to, 'h', cases[i].header) + cases[i].header,
				     inner->bytes + at, cases[i].node);
		assert_int_equal(ring_open_device(&ring, &outer->medium, false, &recording),
				 -EEXIST);
		assert_int_equal(outer->bytes_written, 0);
		emulated_free(inner);
		emulated_free(outer);
	}
}

#define ON(geometry)                                                                    \
	{                                                                               \
		"one block costs one segment: " #geometry, one_block_costs_one_segment, \
			.initial_state = (void *)&geometry##_geometry                   \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON(file),
		ON(disk),
		ON(nor),
		ON(nand),
		ON(ram),
		cmocka_unit_test(a_damaged_label_alone_is_still_a_ring),
		cmocka_unit_test(a_ring_inside_something_else_is_no_ring),
	};

	messages_catch();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
