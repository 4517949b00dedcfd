// SPDX-License-Identifier: MIT
/*
 * Cuts the power at writes and erases of a ring with tiers: while it records, pins, evicts, moves
 * slots between tiers, and while it mends what the cut before left. What was flushed must be there
 * at once, and still after the next recording has overwritten all of the detail.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/unit/support/tiered_driver.h"

#define SEEDS 2
#define RUNS  12
#define CRASH 7
#define NO_ID UINT32_MAX
/* Every operation is cut while it pins or opens; of the others, one in this many. */
#define CUT_ONE_IN 12

struct scenario {
	struct driver driver;
	GRand *random;
	u32 first_crash[2]; /* the ids from and up to which the first incident has been flushed */
	u32 first_unclean;  /* the last flushed block before the first unclean end */
	bool is_delicate;
	unsigned int cuts, delicate_cuts;
};

static u32 below(const struct scenario *scenario, u32 limit)
{
	return g_rand_int_range(scenario->random, 0, (int)limit);
}

static void check(const struct scenario *scenario, const struct driver *driver)
{
	const struct emulated *device = driver->device;
	g_autofree u8 *found = driver_find(driver, device->bytes, device->medium.size);
	g_autofree u8 *read = driver_read(driver, device->bytes, device->medium.size, false);
	bool segment_is_kept[2] = {};
	/* Of its 10 slots, one is being filled, one emptied, and one lent to the logbook. */
	u64 reach[] = { 7ull * SLOT_SIZE_MIN, driver->traits.logbook_bytes };

	for (u32 id = 0; id < driver->history->len; id++) {
		const struct fate *fate = fate_of(driver, id);
		bool is_logbook = block_tier(fate->header.flags) == BLOCK_LOGBOOK;
		bool is_pinned = id == scenario->first_unclean ||
				 (!is_logbook && id >= scenario->first_crash[0] &&
				  id < scenario->first_crash[1]);
		bool is_kept = driver->odometers[is_logbook] - fate->age <= reach[is_logbook];

		if (fate->header.flags & BLOCK_SEGMENT)
			segment_is_kept[is_logbook] = is_kept;
		if (is_pinned ? read[id] != FOUND_PINNED :
				fate->flushed && ((is_kept && !found[id]) ||
						  (segment_is_kept[is_logbook] && !read[id])))
			fail_msg("%s: cut %u lost block %u of %u, with flags %#x%s",
				 device->medium.name, scenario->cuts, id, driver->history->len,
				 fate->header.flags, is_pinned ? ", pinned" : "");
	}
}

static void cut_here(struct emulated *device, void *context)
{
	struct scenario *scenario = context;
	struct driver after = scenario->driver;
	guint length = after.history->len;

	if (!scenario->is_delicate && below(scenario, CUT_ONE_IN))
		return;
	scenario->cuts++;
	scenario->delicate_cuts += scenario->is_delicate;
	after.device = emulated_cut(device, scenario->random, length);
	after.ring = g_new(struct tiered_ring, 1);
	check(scenario, &after);
	driver_open(&after);
	driver_put(&after, BLOCK_LOGBOOK, 100);
	driver_lap(&after);
	check(scenario, &after);
	g_array_set_size(after.history, length);
	emulated_free(after.device);
	g_free(after.ring);
}

static u32 id_of_segment(const struct driver *driver)
{
	u32 id = driver->history->len - 1;

	while ((fate_of(driver, id)->header.flags & (BLOCK_TIER_MASK | BLOCK_SEGMENT)) !=
	       BLOCK_SEGMENT)
		id--;
	return id;
}

static void crash(struct scenario *scenario)
{
	struct driver *driver = &scenario->driver;
	u32 from = id_of_segment(driver);

	scenario->is_delicate = true;
	assert_int_equal(incident_begin(driver->ring, CRASH, driver->segment_sequence), 0);
	driver_put(driver, BLOCK_DETAIL, 1000);
	driver_flush(driver);
	if (!scenario->first_crash[1]) {
		scenario->first_crash[0] = from;
		scenario->first_crash[1] = driver->history->len;
	}
	assert_int_equal(incident_end(driver->ring), 0);
	scenario->is_delicate = false;
}

/* A quiet logbook waits for its page through laps of the detail; a busy one wraps. */
static void record(struct scenario *scenario, u32 steps, bool is_busy)
{
	struct driver *driver = &scenario->driver;

	driver_put(driver, BLOCK_DETAIL, 100);
	if (!scenario->first_crash[1])
		crash(scenario);
	while (steps--) {
		u32 size = TEST_PAYLOAD_MIN + below(scenario, BLOCK_PAYLOAD_MAX - 3);

		if (is_busy ? below(scenario, 3) : !below(scenario, 20))
			driver_put(driver, BLOCK_LOGBOOK, is_busy ? size : size / 16 + 4);
		else
			driver_put(driver, BLOCK_DETAIL, size);
		if (!below(scenario, 5))
			driver_flush(driver);
		if (!below(scenario, 100) && driver_put(driver, BLOCK_DETAIL, 100))
			crash(scenario);
	}
}

static u32 last_flushed_detail(const struct driver *driver)
{
	u32 id = driver->unflushed - 1;

	while (block_tier(fate_of(driver, id)->header.flags) != BLOCK_DETAIL)
		id--;
	return id;
}

static void run_seed(struct scenario *scenario)
{
	struct driver *driver = &scenario->driver;

	for (int run = 0; run < RUNS; run++) {
		u32 last = run == 1 ? last_flushed_detail(driver) : scenario->first_unclean;
		struct emulated *cut;

		driver->device->during = cut_here;
		driver->device->context = scenario;
		scenario->is_delicate = true;
		driver_open(driver);
		scenario->is_delicate = false;
		scenario->first_unclean = last;
		record(scenario, run ? below(scenario, 200) : 2, run % 2);
		cut = emulated_cut(driver->device, scenario->random, true);
		emulated_free(driver->device);
		driver->device = cut;
	}
}

static void all_tiers_survive(void **state)
{
	unsigned int cuts = 0, delicate_cuts = 0;

	for (u32 seed = 1; seed <= SEEDS || cuts < emulated_cuts_wanted(); seed++) {
		struct scenario scenario = { .random = g_rand_new_with_seed(seed),
					     .first_unclean = NO_ID };

		driver_init(&scenario.driver, emulated_new(*state));
		run_seed(&scenario);
		cuts += scenario.cuts;
		delicate_cuts += scenario.delicate_cuts;
		/* These show that the scenario does its job. Further seeds may be tamer. */
		if (seed <= SEEDS) {
			assert_true(scenario.delicate_cuts > 50);
			assert_true(scenario.driver.odometers[1] >
				    scenario.driver.device->medium.size);
		}
		driver_free(&scenario.driver);
		g_rand_free(scenario.random);
	}
	print_message("%u cuts, %u of them while it pinned or opened\n", cuts, delicate_cuts);
}

#define ON(geometry)                                                \
	{                                                           \
		"all tiers survive: " #geometry, all_tiers_survive, \
			.initial_state = (void *)&tiered_##geometry \
	}

int main(void)
{
	const struct CMUnitTest tests[] = { ON(disk), ON(nor), ON(nand) };

	messages_catch();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
