// SPDX-License-Identifier: MIT
/* A ring with tiers on emulated media: what stays, what goes, wear, errors and damage. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "tests/unit/support/tiered_driver.h"

#define DAY_BYTES (330 * 1000)

/* Its slots have four erase units, and two of those are bad. */
static const struct geometry large_nand = { "large", MEDIUM_FLASH, 16 * MIB,
					    2 * KIB, 16 * KIB,	   0x2100 };

static struct driver driver;

static void start(const struct geometry *geometry)
{
	driver_init(&driver, emulated_new(geometry));
	driver_open(&driver);
}

static void restart(void)
{
	assert_int_equal(tiered_stop(driver.ring), 0);
	driver_open(&driver);
}

static u8 *read_back(void)
{
	return driver_read(&driver, driver.device->bytes, driver.device->medium.size, true);
}

static void assert_logbook_is_whole(const u8 *found)
{
	u64 reach = driver.traits.logbook_bytes - 2ull * DRIVER_SEGMENT_BYTES;

	for (u32 id = 0; id < driver.history->len; id++)
		if (block_tier(fate_of(&driver, id)->header.flags) == BLOCK_LOGBOOK &&
		    driver.odometers[1] - fate_of(&driver, id)->age <= reach)
			assert_true(found[id]);
}

/* Returns the id of the block that holds its trigger. */
static u32 fire(u32 kind)
{
	u32 id = driver_put(&driver, BLOCK_DETAIL, 1000);

	assert_int_equal(incident_begin(driver.ring, kind, driver.segment_sequence), 0);
	driver_put(&driver, BLOCK_DETAIL, 1000);
	assert_int_equal(incident_end(driver.ring), 0);
	return id;
}

static void flushes_do_not_fill_the_logbook(void **state)
{
	start(*state);
	for (u32 i = 0; i < 3000; i++) {
		driver_put(&driver, BLOCK_LOGBOOK, 130 + i % 50);
		driver_put(&driver, BLOCK_DETAIL, 500 + i * 37 % 3000);
		driver_flush(&driver);
		if (i % 100 == 99) {
			g_autofree u8 *found = read_back();

			assert_logbook_is_whole(found);
		}
	}
	assert_true(driver.odometers[1] > driver.traits.logbook_bytes * 2);
	driver_free(&driver);
}

static void reboots_do_not_empty_the_logbook(void **state)
{
	g_autofree u8 *found = NULL;

	start(*state);
	for (u32 boot = 1; boot < 50; boot++) {
		assert_int_equal(driver.traits.recording, boot);
		driver_put(&driver, BLOCK_LOGBOOK, 200);
		restart();
	}
	found = read_back();
	for (u32 id = 0; id < driver.history->len; id++)
		assert_int_equal(found[id], FOUND_PLAIN);
	assert_int_equal(slots_count(&driver.ring->slots, SLOT_INCIDENT), 0);
	driver_free(&driver);
}

static void repeats_go_before_the_first_of_a_kind(void **state)
{
	u32 first, other = 0, repeats[20], kinds[4];
	u8 *found;

	start(*state);
	first = fire(1);
	for (size_t i = 0; i < ARRAY_SIZE(repeats); i++) {
		driver_lap(&driver);
		if (i == 5)
			other = fire(2);
		if (i % 7 == 6)
			restart();
		driver_lap(&driver);
		repeats[i] = fire(1);
	}
	driver_lap(&driver);
	found = read_back();
	assert_int_equal(found[first] & found[first + 1] & found[other], FOUND_PINNED);
	for (size_t i = 0; i < ARRAY_SIZE(repeats); i++)
		assert_int_equal(found[repeats[i]], i + 2 < ARRAY_SIZE(repeats) ? 0 : FOUND_PINNED);
	g_free(found);

	/* New kinds take the repeats' places, then the oldest; a repeat then gets none. */
	for (u32 i = 0; i < 3; i++) {
		kinds[i] = fire(3 + i);
		driver_lap(&driver);
	}
	assert_false(messages_said("no room"));
	kinds[3] = fire(3);
	assert_true(messages_said("no room"));
	driver_lap(&driver);
	found = read_back();
	assert_int_equal(found[first] | found[kinds[3]], 0);
	assert_true(found[other] && found[kinds[0]] && found[kinds[1]] && found[kinds[2]]);
	g_free(found);
	driver_free(&driver);
}

static void a_large_incident_keeps_its_trigger(void **state)
{
	g_autofree u8 *found = NULL;
	u32 small, trigger;

	start(*state);
	small = fire(1);
	driver_lap(&driver);
	trigger = driver_put(&driver, BLOCK_DETAIL, 100);
	assert_int_equal(incident_begin(driver.ring, 2, 0), 0);
	assert_true(messages_said("no room"));
	driver_lap(&driver);
	assert_int_equal(incident_end(driver.ring), 0);
	driver_lap(&driver);
	found = read_back();
	assert_int_equal(found[small] & found[trigger - 3] & found[trigger + 1], FOUND_PINNED);
	driver_free(&driver);
}

static void errors_lose_nothing(void **state)
{
	g_autofree u8 *found = NULL;
	u32 first;

	start(*state);
	driver.device->failing_writes = 1;
	first = fire(1);
	for (u32 i = 0; i < 600; i++) {
		driver.device->failing_writes = i % 41 == 0;
		driver.device->failing_erases += i == 100 || i == 300;
		driver_put(&driver, i % 3 ? BLOCK_DETAIL : BLOCK_LOGBOOK, 4 + i * 37 % 1500);
		if (i % 5 == 0)
			driver_flush(&driver);
	}
	restart();
	assert_true(messages_said("going on"));
	found = driver_read(&driver, driver.device->bytes, driver.device->medium.size, false);
	assert_logbook_is_whole(found);
	assert_int_equal(found[first], FOUND_PINNED);
	driver_free(&driver);
}

/* Every head in turn, and the block after it, while the ring goes on and wraps its detail. */
static void one_damaged_block_costs_one_segment(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct driver whole;

	start(*state);
	fire(1);
	for (u32 i = 0; i < 150; i++)
		driver_put(&driver, i % 3 ? BLOCK_LOGBOOK : BLOCK_DETAIL, 4 + i * 37 % 3000);
	driver_flush(&driver);
	assert_int_equal(tiered_stop(driver.ring), 0);
	whole = driver;
	for (u32 place = 0; place < 2 * whole.device->medium.size / SLOT_SIZE_MIN; place++) {
		guint length = whole.history->len;
		g_autofree u8 *found = NULL;
		u64 lost = 0;

		driver = whole;
		driver.device = emulated_cut(whole.device, random, false);
		driver.device->bytes[place / 2 * SLOT_SIZE_MIN + place % 2 * 80] ^= 4;
		driver_open(&driver);
		assert_int_equal(driver.traits.recording, 2);
		driver_put(&driver, BLOCK_LOGBOOK, 4000);
		driver_lap(&driver);
		found = driver_read(&driver, driver.device->bytes, driver.device->medium.size,
				    false);
		for (u32 id = 0; id <= length; id++)
			if (!found[id] &&
			    (id < 2 || fate_of(&driver, id)->header.flags & BLOCK_LOGBOOK))
				lost += block_size(&fate_of(&driver, id)->header);
		assert_in_range(lost, 0, place % 2 ? DRIVER_SEGMENT_BYTES + BLOCK_MAX : 0);
		g_array_set_size(driver.history, length);
		emulated_free(driver.device);
	}
	driver_free(&whole);
}

static void the_detail_wears_all_of_the_flash(void **state)
{
	u32 least = UINT32_MAX, most = 0;

	start(&tiered_nor);
	for (u32 i = 0; i < 40000; i++)
		driver_put(&driver, i % 20 ? BLOCK_DETAIL : BLOCK_LOGBOOK, 4000);
	for (u32 i = 0; i < driver.ring->slots.count; i++) {
		least = min(least, driver.device->erases[i]);
		most = max(most, driver.device->erases[i]);
	}
	print_message("from %u to %u erases\n", least, most);
	assert_true(most < least * 3 / 2);
	driver_free(&driver);
}

static u64 erased_bytes(const struct emulated *device)
{
	u64 erases = 0;

	for (size_t i = 0; i < ARRAY_SIZE(device->erases); i++)
		erases += device->erases[i];
	return erases * device->geometry.erase_unit;
}

static void with_the_detail_in_ram_a_day_takes_a_mebibyte(void **state)
{
	static const struct geometry geometries[] = {
		{ "file or card", MEDIUM_BLOCK_DEVICE, 16 * MIB, FILE_WRITE_UNIT },
		{ "NOR", MEDIUM_FLASH, 16 * MIB, 1, 64 * KIB },
		{ "NAND, 2K pages", MEDIUM_FLASH, 16 * MIB, 2 * KIB, 128 * KIB },
		{ "NAND, 4K pages", MEDIUM_FLASH, 16 * MIB, 4 * KIB, 256 * KIB },
		{ "NAND, 16K pages", MEDIUM_FLASH, 16 * MIB, 16 * KIB, MIB },
	};
	const u32 days = 10;

	for (size_t g = 0; g < ARRAY_SIZE(geometries); g++) {
		u32 flushes;

		start(&geometries[g]);
		driver.ring->detail_in_ram = true;
		tiered_describe(driver.ring, &driver.traits);
		flushes = 86400 * NSEC_PER_SEC /
			  (driver.traits.flush_time ?: RAM_DETAIL_FLUSH_TIME);
		for (u32 i = 0; i < days * flushes; i++) {
			for (u32 left = DAY_BYTES / flushes * (1 + i % 3) / 2, size; left;
			     left -= size) {
				size = min(left, BLOCK_PAYLOAD_MAX);
				driver_put(&driver, BLOCK_LOGBOOK, size);
			}
			driver_flush(&driver);
		}
		print_message("%s: %llu KiB written and %llu erased a day\n", geometries[g].name,
			      driver.device->bytes_written / days / KIB,
			      erased_bytes(driver.device) / days / KIB);
		assert_in_range(driver.device->bytes_written / days, DAY_BYTES, MIB);
		/* The label's erase block and the two that are begun are not of these days. */
		if (geometries[g].erase_unit)
			assert_in_range(
				(erased_bytes(driver.device) - 3ull * geometries[g].erase_unit) /
					days,
				1, MIB);
		driver_free(&driver);
	}
}

static void a_slot_may_have_several_erase_units(void **state)
{
	g_autofree u8 *found = NULL;

	start(&large_nand);
	for (u32 i = 0; i < 1000; i++) {
		driver_put(&driver, i % 2 ? BLOCK_DETAIL : BLOCK_LOGBOOK, 4 + i * 37 % 4000);
		if (i % 97 == 0)
			restart();
	}
	driver_flush(&driver);
	found = read_back();
	for (u32 id = 0; id < driver.history->len; id++)
		assert_true(found[id]);
	driver_free(&driver);
}

#define ON(test, medium)                                                            \
	{                                                                           \
#test ": " #medium, test, .initial_state = (void *)&tiered_##medium \
	}
#define ON_EACH(test) ON(test, disk), ON(test, nor), ON(test, nand)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EACH(flushes_do_not_fill_the_logbook),
		ON_EACH(reboots_do_not_empty_the_logbook),
		ON_EACH(repeats_go_before_the_first_of_a_kind),
		ON_EACH(a_large_incident_keeps_its_trigger),
		ON_EACH(errors_lose_nothing),
		ON_EACH(one_damaged_block_costs_one_segment),
		cmocka_unit_test(the_detail_wears_all_of_the_flash),
		cmocka_unit_test(with_the_detail_in_ram_a_day_takes_a_mebibyte),
		cmocka_unit_test(a_slot_may_have_several_erase_units),
	};

	messages_catch();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
