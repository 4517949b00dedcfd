/* SPDX-License-Identifier: MIT */
/*
 * Cuts the power at every write and erase of recordings that wrap. Each time the ring must open,
 * hold all that was flushed and not yet reclaimed, yield no wrong block, and take a new recording.
 * Recordings also end in cuts, so later ones meet what earlier cuts left behind.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "drivers/sink/ring/ring.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/emulated.h"

#define CUTS_PER_MEDIUM 2600
#define SEGMENT_BYTES	(12 * KIB)

struct written {
	struct block_header header;
	u64 odometer; /* just before */
	bool flushed;
};

struct scenario {
	GRand *random;
	GArray *history; /* of struct written; the index is the block's id */
	unsigned int cuts;
	bool labelled;
};

static struct written *written(const struct scenario *scenario, size_t id)
{
	return &g_array_index(scenario->history, struct written, id);
}

static u32 below(const struct scenario *scenario, u32 limit)
{
	return g_rand_int_range(scenario->random, 0, (int)limit);
}

static void put(struct scenario *scenario, struct ring *ring, struct block_header header)
{
	struct emulated *device = container_of(ring->medium, struct emulated, medium);
	struct written entry = { .header = header, .odometer = device->position };
	struct block block;
	size_t size = test_block(&block, header, scenario->history->len);

	g_array_append_val(scenario->history, entry);
	assert_int_equal(ring_write(ring, &block, size), 0);
}

/* A recording starts over what the cut tore, which is no lap ahead. */
static void step_back(struct emulated *device, u64 offset)
{
	u64 size = device->medium.size;
	u64 behind =
		(device->position + size - ALIGN_UP(offset, max(device->medium.erase_unit, 1))) %
		size;

	device->position -= min(behind, device->position);
}

/* With @flush_end false, its last blocks are left unflushed. */
static void record(struct scenario *scenario, struct emulated *device, u32 blocks, bool flush_end)
{
	struct block_header header = {};
	size_t unflushed = scenario->history->len;
	u64 segment_at = 0;
	struct ring ring;

	assert_int_equal(ring_open_device(&ring, &device->medium, false, &header.recording), 0);
	scenario->labelled |= !flush_end;
	step_back(device, ring.offset);
	for (; header.sequence < blocks; header.sequence++) {
		bool last = header.sequence + 1 == blocks, in_run = header.flags & BLOCK_MORE;

		header.size = TEST_PAYLOAD_MIN +
			      below(scenario, below(scenario, 3) ? 600 : BLOCK_PAYLOAD_MAX - 3);
		header.flags = BLOCK_RING | (!last && !below(scenario, 5) ? BLOCK_MORE : 0);
		if (!header.sequence || (!in_run && ring.travelled - segment_at > SEGMENT_BYTES)) {
			header.flags |= BLOCK_RESTART | BLOCK_SEGMENT;
			segment_at = ring.travelled;
		}
		put(scenario, &ring, header);
		if (last ? flush_end : !(header.flags & BLOCK_MORE) && !below(scenario, 6)) {
			assert_int_equal(ring_flush(&ring), 0);
			while (unflushed < scenario->history->len)
				written(scenario, unflushed++)->flushed = true;
		}
	}
}

/* Marks what the host finds in @seen, and checks that each block is as it was written. */
static void read_back(const struct scenario *scenario, const struct input *input, bool *seen)
{
	s64 previous = -1;

	for (size_t r = 0; input && r < input->nr_recordings; r++) {
		for (size_t i = 0; i < input->recordings[r].nr_blocks; i++) {
			const struct input_block *block = &input->recordings[r].blocks[i];
			u32 id = test_block_id(block);

			assert_in_range(id, previous + 1, scenario->history->len - 1);
			assert_int_equal(input->recordings[r].number,
					 written(scenario, id)->header.recording);
			assert_int_equal(block->sequence, written(scenario, id)->header.sequence);
			assert_true(i && !block->gap ? id == previous + 1 :
						       block->flags & BLOCK_RESTART);
			seen[id] = true;
			previous = id;
		}
	}
}

/* Returns the damage in the newest recording. */
static u64 check(const struct scenario *scenario, const struct emulated *device)
{
	u32 unit = max(device->geometry.erase_unit, device->geometry.write_unit);
	g_autofree bool *seen = g_new0(bool, scenario->history->len + 1);
	struct input *input = NULL;
	bool in_kept_segment = false;
	u64 damage;

	input_from_bytes("cut", device->bytes, device->medium.size, &input);
	read_back(scenario, input, seen);
	for (size_t id = 0; id < scenario->history->len; id++) {
		const struct written *entry = written(scenario, id);

		if (entry->header.flags & BLOCK_SEGMENT)
			in_kept_segment = device->odometer - entry->odometer + unit <=
					  device->medium.size;
		if (in_kept_segment && entry->flushed && !seen[id])
			fail_msg("%s: cut %u lost block %zu", device->medium.name, scenario->cuts,
				 id);
	}
	damage = input ? input->recordings[input->nr_recordings - 1].damaged_bytes : 0;
	input_close(input);
	return damage;
}

static void cut_here(struct emulated *device, void *context)
{
	struct scenario *scenario = context;
	struct emulated *after = emulated_cut(device, scenario->random, scenario->labelled);
	guint length = scenario->history->len;
	u64 damage;

	scenario->cuts++;
	check(scenario, after);
	record(scenario, after, 1 + below(scenario, 3), true);
	damage = check(scenario, after);
	/*
	 * If no block of a recording survived, its number is used again, and its debris may count.
	 */
	if (length && written(scenario, length)->header.recording >
			      written(scenario, length - 1)->header.recording)
		assert_int_equal(damage, 0);
	g_array_set_size(scenario->history, length);
	emulated_free(after);
}

static void survives_every_cut(void **state)
{
	const struct geometry *geometry = *state;
	unsigned int cuts = 0, wrapped = 0;

	for (u32 seed = 1; cuts < CUTS_PER_MEDIUM || cuts < emulated_cuts_wanted(); seed++) {
		struct scenario scenario = { g_rand_new_with_seed(seed),
					     g_array_new(false, false, sizeof(struct written)) };
		struct emulated *device = emulated_new(geometry);

		for (int run = 0; run < 8; run++) {
			struct emulated *cut;

			device->during = cut_here;
			device->context = &scenario;
			record(&scenario, device, 1 + below(&scenario, run % 2 ? 150 : 10), false);
			cut = emulated_cut(device, scenario.random, true);
			emulated_free(device);
			device = cut;
		}
		cuts += scenario.cuts;
		wrapped += device->odometer / geometry->size;
		emulated_free(device);
		g_array_unref(scenario.history);
		g_rand_free(scenario.random);
	}
	print_message("%s: %u cuts in %u laps\n", geometry->name, cuts, wrapped);
	assert_true(wrapped >= 10);
}

#define ON(geometry)                                                  \
	{                                                             \
		"survives every cut: " #geometry, survives_every_cut, \
			.initial_state = (void *)&geometry##_geometry \
	}

int main(void)
{
	const struct CMUnitTest tests[] = { ON(disk), ON(nor), ON(nand), ON(ram) };

	messages_catch();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
