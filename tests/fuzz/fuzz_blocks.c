/* SPDX-License-Identifier: MIT */
/*
 * The block scanners of the host and of the device. If the first byte is odd, each header in the
 * input is given its right checksum, which is how the fuzzer gets at the logic behind it.
 */
#include <assert.h>
#include <glib.h>
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring_scan.h"
#include "host/input/input.h"
#include "host/input/pieces.h"
#include "os/stderr.h"

static void repair_checksums(u8 *bytes, size_t size)
{
	for (size_t at = 0; at < size; at++) {
		struct block block;

		if (block_check(bytes + at, size - at, &block.header) != -EBADMSG ||
		    block.header.size > BLOCK_PAYLOAD_MAX)
			continue;
		memcpy(&block, bytes + at, block_size(&block.header));
		memcpy(bytes + at, &block, block_seal(&block));
		at += block_size(&block.header) - 1;
	}
}

static void check_promises(const struct input_recording *recording)
{
	u64 damage = recording->damaged_tail;

	for (size_t i = 0; i < recording->nr_blocks; i++) {
		const struct input_block *block = &recording->blocks[i];

		if (!i || block->gap || block->skip)
			assert(block->flags & BLOCK_RESTART &&
			       (!i || !(block[-1].flags & BLOCK_MORE)));
		else
			assert(block->sequence == block[-1].sequence + 1);
		assert(i + 1 < recording->nr_blocks || !(block->flags & BLOCK_MORE));
		damage += block->damaged_bytes;
	}
	assert(damage == recording->damaged_bytes);
}

static int read_memory(const struct medium *medium, u64 offset, void *bytes, size_t size)
{
	if (offset + size > medium->size)
		return -EIO;
	memcpy(bytes, (u8 *)medium->memory + offset, size);
	return 0;
}

static void take_found(void *blocks, const struct found *found)
{
	struct found copy = *found;

	copy.payload = g_memdup2(found->payload, found->header.size);
	g_array_append_val(blocks, copy);
}

static void find_cursor(const u8 *bytes, size_t size)
{
	g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(struct found));
	struct scanner *scanner = scanner_new(take_found, blocks);
	struct log log = { blocks };
	struct scan_summary summary;
	struct send_cursor cursor;

	scanner_feed(scanner, bytes, size);
	scanner_finish(scanner, &summary);
	log_find_cursor(&log, &cursor);
	for (size_t i = 0; i < blocks->len; i++)
		g_free((void *)log_block(&log, i)->payload);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree u8 *bytes = g_memdup2(data, size);
	struct medium medium = {
		.size = size, .write_unit = 1, .memory = bytes, .read = read_memory
	};
	struct ring_state state;
	struct input *input;

	if (!size)
		return 0;
	messages.fd = -1;
	if (data[0] & 1)
		repair_checksums(bytes, size);
	ring_scan(&medium, &state);
	assert(state.end <= size);
	find_cursor(bytes, size);
	if (input_from_bytes("fuzz", bytes, size, &input))
		return 0;
	assert(input->nr_recordings);
	for (size_t i = 0; i < input->nr_recordings; i++) {
		check_promises(&input->recordings[i]);
		if (input->recordings[i].logbook)
			check_promises(input->recordings[i].logbook);
		assert(!i || input->recordings[i].number > input->recordings[i - 1].number);
	}
	input_close(input);
	return 0;
}
