// SPDX-License-Identifier: MIT
/*
 * mote send --since, as a property: whatever the recorder does between and during the transfers,
 * and wherever they are cut, the host reads from the pieces all that the ring holds, and each once.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "drivers/sink/ring/ring_copy.h"
#include "drivers/sink/ring/ring_piece.h"
#include "tests/unit/support/tiered_driver.h"

#define SEEDS  3
#define ROUNDS 30

struct scenario {
	struct driver driver;
	struct ring *plain; /* or NULL, with tiers */
	struct block_header next;
	GRand *random;
	struct medium reader; /* the device, with a recorder that may go on at each read */
	struct sink link;     /* likewise at each write */
	bool is_racing, may_have_damage;
	GByteArray *sent, *received;
	struct send_cursor cursor;
};

static u32 below(const struct scenario *scenario, u32 limit)
{
	return g_rand_int_range(scenario->random, 0, (int)limit);
}

static void open_ring(struct scenario *scenario)
{
	scenario->next = (struct block_header){ .version = 1 };
	if (scenario->plain)
		assert_int_equal(ring_open_device(scenario->plain, &scenario->driver.device->medium,
						  false, &scenario->next.recording),
				 0);
	else
		driver_open(&scenario->driver);
}

static void plain_step(struct scenario *scenario, u32 size)
{
	struct block_header *next = &scenario->next;
	struct block block;

	next->flags = BLOCK_RING | (next->sequence % 4 ? 0 : BLOCK_SEGMENT | BLOCK_RESTART);
	next->size = size;
	size = test_block(&block, *next, scenario->driver.history->len);
	g_array_append_val(scenario->driver.history, (struct fate){ *next });
	next->sequence++;
	assert_int_equal(ring_write(scenario->plain, &block, size), 0);
	if (!below(scenario, 5))
		assert_int_equal(ring_flush(scenario->plain), 0);
}

/* An incident may reach further back than the one before it. */
static void tiered_step(struct scenario *scenario, u32 size)
{
	struct driver *driver = &scenario->driver;
	u32 back = below(scenario, 2) * below(scenario, 20);

	if (below(scenario, 3))
		driver_put(driver, BLOCK_DETAIL, size);
	else
		driver_put(driver, BLOCK_LOGBOOK, below(scenario, 3) ? size / 16 + 4 : size);
	if (!below(scenario, 5))
		driver_flush(driver);
	if (driver->ring->incident.is_open && !below(scenario, 8))
		assert_int_equal(incident_end(driver->ring), 0);
	else if (!driver->ring->incident.is_open && !below(scenario, 30))
		assert_int_equal(
			incident_begin(driver->ring, 1 + below(scenario, 3),
				       driver->sequences[0] - min(back, driver->sequences[0])),
			0);
}

static void record(struct scenario *scenario, u32 steps)
{
	while (steps--)
		(scenario->plain ? plain_step : tiered_step)(
			scenario, TEST_PAYLOAD_MIN + below(scenario, BLOCK_PAYLOAD_MAX - 3));
}

static int racing_read(const struct medium *reader, u64 offset, void *bytes, size_t size)
{
	struct scenario *scenario = container_of(reader, struct scenario, reader);
	const struct medium *medium = &scenario->driver.device->medium;

	if (scenario->is_racing && !below(scenario, 40))
		record(scenario, below(scenario, 12));
	return medium->read(medium, offset, bytes, size);
}

static bool reader_is_bad(const struct medium *reader, u64 offset)
{
	const struct medium *medium =
		&container_of(reader, struct scenario, reader)->driver.device->medium;

	return medium->is_bad(medium, offset);
}

static int reader_sync(const struct medium *reader)
{
	const struct medium *medium =
		&container_of(reader, struct scenario, reader)->driver.device->medium;

	return medium->sync ? medium->sync(medium) : 0;
}

static int link_write(struct sink *link, const struct block *block, size_t size)
{
	struct scenario *scenario = container_of(link, struct scenario, link);

	g_byte_array_append(scenario->sent, (const u8 *)block, size);
	if (scenario->is_racing && !below(scenario, 10))
		record(scenario, below(scenario, 60));
	return 0;
}

static int link_flush(struct sink *link)
{
	return 0;
}

static void link_close(struct sink *link, bool discard)
{
}

/* Leaves a piece in scenario->sent; without @cursor, a whole copy. */
static void transfer(struct scenario *scenario, struct send_cursor *cursor)
{
	struct medium *reader = &scenario->reader;
	struct ring_state state;

	*reader = scenario->driver.device->medium;
	reader->read = racing_read;
	reader->is_bad = reader_is_bad;
	reader->sync = reader_sync;
	g_byte_array_set_size(scenario->sent, 0);
	ring_scan(reader, &state);
	if (cursor)
		assert_int_equal(ring_send_piece(reader, &state, &scenario->link, cursor), 0);
	else
		assert_true(ring_copy(reader, &state, &scenario->link) >= 0);
}

/* The cursor goes through its text, as between two programs. */
static void receive(struct scenario *scenario, size_t size)
{
	int fd = memfd_create("received", 0);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	GByteArray *received = scenario->received;
	struct send_cursor cursor;
	BUF(text, CURSOR_TEXT_MAX);

	g_byte_array_append(received, scenario->sent->data, size);
	assert_int_equal(write(fd, received->data, received->len), received->len);
	if (!input_read_cursor((char *[]){ path, NULL }, &cursor)) {
		cursor_format(&text, &cursor);
		assert_true(cursor_parse(&scenario->cursor, text.text));
	}
	close(fd);
}

/* Returns the size of the piece. */
static size_t send_whole_piece(struct scenario *scenario)
{
	struct send_cursor next = scenario->cursor;

	transfer(scenario, &next);
	receive(scenario, scenario->sent->len);
	if (scenario->sent->len)
		assert_memory_equal(&next, &scenario->cursor, sizeof(next));
	return scenario->sent->len;
}

static void send_broken_piece(struct scenario *scenario, bool is_noisy)
{
	struct send_cursor next = scenario->cursor;
	GByteArray *sent = scenario->sent;

	transfer(scenario, &next);
	if (is_noisy && sent->len && !below(scenario, 4)) {
		sent->data[below(scenario, sent->len)] ^= 1;
		scenario->may_have_damage = true;
	}
	receive(scenario,
		below(scenario, 1 + (below(scenario, 4) ? sent->len : min(sent->len, 200))));
}

static void catch_up_and_check(struct scenario *scenario)
{
	const struct driver *driver = &scenario->driver;
	g_autofree u8 *whole = NULL, *pieces = NULL;

	scenario->is_racing = false;
	send_whole_piece(scenario);
	assert_int_equal(send_whole_piece(scenario), 0);
	transfer(scenario, NULL);
	if (!scenario->sent->len)
		return;
	whole = driver_read(driver, scenario->sent->data, scenario->sent->len, false);
	pieces = driver_read(driver, scenario->received->data, scenario->received->len,
			     !scenario->may_have_damage);
	for (u32 id = 0; id < driver->history->len; id++)
		if (whole[id] > pieces[id])
			fail_msg("%s: the pieces lack block %u of %u, with flags %#x%s",
				 driver->device->medium.name, id, driver->history->len,
				 fate_of(driver, id)->header.flags,
				 whole[id] == FOUND_PINNED ? ", pinned" : "");
}

static void take_device(struct scenario *scenario, struct emulated *device)
{
	emulated_free(scenario->driver.device);
	scenario->driver.device = device;
}

static void start(struct scenario *scenario, const struct geometry *geometry, bool is_plain,
		  u32 seed)
{
	*scenario = (struct scenario){ .plain = is_plain ? g_new0(struct ring, 1) : NULL,
				       .random = g_rand_new_with_seed(seed),
				       .link = { link_write, link_flush, .close = link_close },
				       .sent = g_byte_array_new(),
				       .received = g_byte_array_new(),
				       .cursor = { { seed, 1 } } };
	messages_catch();
	driver_init(&scenario->driver, emulated_new(geometry));
	open_ring(scenario);
}

static void finish(struct scenario *scenario)
{
	driver_free(&scenario->driver);
	g_free(scenario->plain);
	g_rand_free(scenario->random);
	g_byte_array_unref(scenario->sent);
	g_byte_array_unref(scenario->received);
}

static void play(struct scenario *scenario, bool has_mishaps)
{
	for (int round = 0; round < ROUNDS; round++) {
		record(scenario, below(scenario, below(scenario, 5) ? 30 : 400));
		if (has_mishaps && !below(scenario, 6)) {
			take_device(scenario,
				    emulated_cut(scenario->driver.device, scenario->random, false));
			scenario->may_have_damage = true;
			if (below(scenario, 2))
				catch_up_and_check(scenario);
			open_ring(scenario);
		}
		scenario->is_racing = below(scenario, 2);
		if (below(scenario, 2))
			send_broken_piece(scenario, has_mishaps);
		else
			send_whole_piece(scenario);
		if (!below(scenario, 3))
			catch_up_and_check(scenario);
	}
	catch_up_and_check(scenario);
}

static const struct {
	const struct geometry *geometry;
	bool is_plain;
} rings[] = {
	{ &tiered_disk },	  { &tiered_nor },	    { &tiered_nand },
	{ &disk_geometry, true }, { &nand_geometry, true },
};

static void pieces_hold_all_of_the_ring(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		for (u32 seed = 1; seed <= SEEDS; seed++) {
			struct scenario scenario;

			start(&scenario, rings[i].geometry, rings[i].is_plain, seed + 1000 * i);
			play(&scenario, seed > 1);
			finish(&scenario);
		}
	}
}

static void little_is_sent_for_little(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		struct scenario scenario;
		size_t all;

		start(&scenario, rings[i].geometry, rings[i].is_plain, 1);
		record(&scenario, 1000);
		all = send_whole_piece(&scenario);
		record(&scenario, 3);
		assert_true(send_whole_piece(&scenario) < all / 2);
		assert_false(messages_said("cursor"));
		record(&scenario, 1000);
		catch_up_and_check(&scenario);
		assert_true(messages_said("wrapped past the cursor"));
		finish(&scenario);
	}
}

/* The new ring may be behind the cursor, level with it or ahead of it. */
static void a_new_ring_follows_the_old(void **unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		for (u32 steps = 10; steps <= 30; steps += 10) {
			struct scenario scenario;
			struct input *input;

			start(&scenario, rings[i].geometry, rings[i].is_plain, steps);
			record(&scenario, 20);
			catch_up_and_check(&scenario);
			take_device(&scenario, emulated_new(rings[i].geometry));
			open_ring(&scenario);
			record(&scenario, steps);
			catch_up_and_check(&scenario);
			assert_true(messages_said("replaced or erased"));
			record(&scenario, 5);
			catch_up_and_check(&scenario);
			assert_int_equal(input_from_bytes("pieces", scenario.received->data,
							  scenario.received->len, &input),
					 0);
			assert_int_equal(input->nr_recordings, 2);
			input_close(input);
			finish(&scenario);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pieces_hold_all_of_the_ring),
		cmocka_unit_test(little_is_sent_for_little),
		cmocka_unit_test(a_new_ring_follows_the_old),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
