// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/unit/support/tiered_driver.h"

const struct geometry tiered_disk = { "disk", MEDIUM_BLOCK_DEVICE, 512 * KIB, FILE_WRITE_UNIT };
const struct geometry tiered_nor = { "nor", MEDIUM_FLASH, 512 * KIB, 1, 16 * KIB };
const struct geometry tiered_nand = { "nand", MEDIUM_FLASH, 544 * KIB, 2 * KIB, 16 * KIB, 0x81 };

void driver_init(struct driver *driver, struct emulated *device)
{
	*driver = (struct driver){ .device = device,
				   .ring = g_new(struct tiered_ring, 1),
				   .history = g_array_new(false, false, sizeof(struct fate)) };
}

void driver_free(struct driver *driver)
{
	emulated_free(driver->device);
	g_free(driver->ring);
	g_array_unref(driver->history);
}

static void follow_detail(struct driver *driver)
{
	u64 travelled = driver->ring->logs[SLOT_DETAIL].ring.travelled;

	driver->odometers[0] += travelled - driver->travelled;
	driver->travelled = travelled;
}

void driver_open(struct driver *driver)
{
	const struct medium *medium = &driver->device->medium;
	g_autofree struct ring *plain = g_new(struct ring, 1);
	u32 recording;

	/* An opening may leave the rest of a slot unused. */
	driver->odometers[0] += slot_size_for(medium->size, medium->erase_unit);
	driver->odometers[1] += 3 * max(medium->write_unit, 512);
	assert_int_equal(ring_open_device(plain, medium, false, &recording), 0);
	assert_int_equal(tiered_open(driver->ring, medium, &plain->found, true), 0);
	tiered_describe(driver->ring, &driver->traits);
	driver->traits.recording = driver->ring->slots.recording + 1;
	driver->unflushed = driver->history->len;
	driver->sequences[0] = driver->sequences[1] = 0;
	driver->travelled = 0;
	follow_detail(driver);
}

u32 driver_put(struct driver *driver, enum block_tier tier, u32 payload_size)
{
	bool is_logbook = tier == BLOCK_LOGBOOK;
	struct fate fate = { .header = { .version = FORMAT_VERSION,
					 .flags = BLOCK_RING | tier,
					 .size = payload_size,
					 .recording = driver->traits.recording,
					 .sequence = driver->sequences[is_logbook]++ },
			     .age = driver->odometers[is_logbook] };
	u32 id = driver->history->len;
	struct block block;
	size_t size;

	if (!fate.header.sequence || driver->segment_bytes[is_logbook] >= DRIVER_SEGMENT_BYTES) {
		fate.header.flags |= BLOCK_SEGMENT | BLOCK_RESTART;
		driver->segment_bytes[is_logbook] = 0;
		if (!is_logbook)
			driver->segment_sequence = fate.header.sequence;
	}
	size = test_block(&block, fate.header, id);
	driver->segment_bytes[is_logbook] += size;
	driver->odometers[1] += is_logbook ? size : 0;
	g_array_append_val(driver->history, fate);
	assert_int_equal(tiered_write(driver->ring, &block, size), 0);
	follow_detail(driver);
	return id;
}

void driver_flush(struct driver *driver)
{
	assert_int_equal(tiered_flush(driver->ring), 0);
	follow_detail(driver);
	while (driver->unflushed < driver->history->len)
		fate_of(driver, driver->unflushed++)->flushed = true;
}

void driver_lap(struct driver *driver)
{
	struct slots *slots = &driver->ring->slots;
	u32 count = slots_count(slots, SLOT_DETAIL) + slots_count(slots, SLOT_FREE) + 2;

	for (u32 until = slots->serial + count; slots->serial < until;)
		driver_put(driver, BLOCK_DETAIL, 4000);
	driver_flush(driver);
}

u8 *driver_find(const struct driver *driver, const u8 *bytes, size_t size)
{
	u8 *found = g_new0(u8, driver->history->len + 1);

	for (const u8 *at = bytes, *end = bytes + size; (at = memchr(at, (u8)BLOCK_SYNC, end - at));
	     at++) {
		struct block_header header, *written;
		u32 id;

		if (block_check(at, end - at, &header) < 0 || !header.size ||
		    block_tier(header.flags) == BLOCK_RING_STATE)
			continue;
		id = test_block_id(&(struct input_block){ .payload = at + sizeof(header),
							  .size = header.size });
		assert_true(id < driver->history->len);
		written = &fate_of(driver, id)->header;
		assert_int_equal(header.recording, written->recording);
		assert_int_equal(header.sequence, written->sequence);
		assert_int_equal(header.flags & ~(BLOCK_PINNED | BLOCK_CUT), written->flags);
		/* A recording's number is used again only if nothing of it is left. */
		for (u32 later = id + 1;
		     !fate_of(driver, id)->flushed && later < driver->history->len; later++)
			assert_false(fate_of(driver, later)->header.recording == header.recording &&
				     fate_of(driver, later)->header.sequence == header.sequence &&
				     block_tier(fate_of(driver, later)->header.flags) ==
					     block_tier(written->flags));
		found[id] |= block_tier(header.flags) == BLOCK_PINNED ? FOUND_PINNED : FOUND_PLAIN;
		at += block_size(&header) - 1;
	}
	return found;
}

static void read_stream(const struct driver *driver, const struct input_recording *stream,
			u8 *found, bool is_whole)
{
	for (size_t i = 0; stream && i < stream->nr_blocks; i++) {
		u32 id = test_block_id(&stream->blocks[i]);

		assert_true(id < driver->history->len);
		assert_false(found[id]);
		found[id] = block_tier(stream->blocks[i].flags) == BLOCK_PINNED ? FOUND_PINNED :
										  FOUND_PLAIN;
	}
	if (stream && is_whole)
		assert_int_equal(stream->damaged_bytes, 0);
}

u8 *driver_read(const struct driver *driver, const u8 *bytes, size_t size, bool is_whole)
{
	u8 *found = g_new0(u8, driver->history->len + 1);
	struct input *input = NULL;

	input_from_bytes("ring", bytes, size, &input);
	for (size_t i = 0; input && i < input->nr_recordings; i++) {
		read_stream(driver, &input->recordings[i], found, is_whole);
		read_stream(driver, input->recordings[i].logbook, found, is_whole);
	}
	input_close(input);
	return found;
}
