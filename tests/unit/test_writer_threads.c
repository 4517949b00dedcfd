// SPDX-License-Identifier: MIT
/* Two loops, each with its writer on a thread of its own, as in mote. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "core/recorder/snapshot.h"
#include "os/worker.h"
#include "tests/unit/support/simulated.h"

#include <cmocka.h>

#define NR_DEVICES 2

/* A worker lives as long as the process. */
static struct threaded {
	struct worker worker;
	struct writer_ops ops;
	struct simulated *device;
} threaded[NR_DEVICES];

static struct worker *worker_of(struct writer *writer)
{
	return &container_of(writer->ops, struct threaded, ops)->worker;
}

static void work(struct worker *worker)
{
	writer_work(&container_of(worker, struct threaded, worker)->device->writer);
}

static void wake(struct writer *writer)
{
	worker_wake(worker_of(writer));
}

static void nap(struct writer *writer)
{
	worker_nap(worker_of(writer), WRITER_NAP);
}

static struct simulated *start(struct threaded *each, const struct simulated_setup *setup)
{
	struct simulated *device = each->device = simulated_new(setup);

	each->ops = (struct writer_ops){ wake, nap, device->writer.ops->open_sink };
	device->writer.ops = &each->ops;
	assert_true(worker_start(&each->worker, work) > 0);
	assert_int_equal(simulated_start(device), 0);
	return device;
}

/* Each stream's blocks must be whole, and numbered without a gap. */
static void check_blocks(const struct simulated *device)
{
	const GByteArray *bytes = device->memory.bytes;
	u32 sequences[2] = { 0 };
	struct block block;

	assert_int_equal(bytes->len, device->writer.bytes);
	assert_int_equal(bytes->len, device->memory.flushed);
	for (u32 at = 0; at < bytes->len;) {
		size_t size;

		memcpy(&block.header, bytes->data + at, sizeof(block.header));
		memcpy(block.payload, bytes->data + at + sizeof(block.header), block.header.size);
		size = block_seal(&block);
		assert_memory_equal(&block, bytes->data + at, size);
		assert_int_equal(
			block.header.sequence,
			sequences[(block.header.flags & BLOCK_TIER_MASK) == BLOCK_LOGBOOK]++);
		at += size;
	}
	assert_true(sequences[0] > 100);
}

static void blocks_and_orders_reach_the_sinks_whole_and_in_order(void **state)
{
	struct simulated_setup setup = { 1, NSEC_PER_MSEC, .before = NSEC_PER_SEC };
	struct simulated *tiered, *windowed;
	struct snapshot snapshot = { 0 };

	setup.only_windows = true;
	windowed = start(&threaded[0], &setup);
	setup.only_windows = false;
	setup.keep = 600 * NSEC_PER_SEC;
	setup.logbook_bytes = MIB;
	tiered = start(&threaded[1], &setup);
	snapshot.tiers = &windowed->tiers;

	for (int i = 0; i < 20; i++) {
		simulated_run(3 * NSEC_PER_SEC, tiered, windowed, NULL);
		simulated_fire(tiered);
		snapshot_take(&snapshot, "snapshot");
		while (!snapshot_poll(&snapshot)) {
			simulated_run(1, tiered, windowed, NULL);
			nap(&windowed->writer);
		}
		assert_int_equal(snapshot.state, SNAPSHOT_STORED);
	}
	for (struct threaded *each = threaded; each < threaded + NR_DEVICES; each++) {
		assert_int_equal(simulated_finish(each->device), 0);
		check_blocks(each->device);
	}
	assert_int_equal(tiered->memory.nr_begun, 20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blocks_and_orders_reach_the_sinks_whole_and_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
