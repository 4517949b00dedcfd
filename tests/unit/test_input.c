/* SPDX-License-Identifier: MIT */
/* The container reader: what it makes of streams, logs and rings, whole and damaged. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/block/armor.h"
#include "core/block/crc32c.h"
#include "drivers/sink/ring/ring.h"
#include "host/input/scanner.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/emulated.h"

#define SIZE	500u /* of each block, with its header */
#define RUN	(RECORDING_UNCOUNTED | 77)
#define CONSOLE "[   12.345678] usb 1-1: 10 \xc2\xb5s #~ late\r\n"

static GString *file;
static struct input *input;

/* It restarts at every 4th block, starts a segment at every 8th, and 5 and 6 are one run. */
static size_t make(struct block *block, u32 recording, u32 sequence, u8 flags)
{
	flags |= (sequence % 4 ? 0 : BLOCK_RESTART) | (sequence % 8 ? 0 : BLOCK_SEGMENT) |
		 (sequence == 5 ? BLOCK_MORE : 0);
	return test_block(block,
			  (struct block_header){ .flags = flags,
						 .size = SIZE - sizeof(block->header),
						 .recording = recording,
						 .sequence = sequence },
			  sequence);
}

static void add(u32 recording, u32 first, u32 end)
{
	struct block block;

	for (u32 sequence = first; sequence < end; sequence++)
		g_string_append_len(file, (char *)&block,
				    (gssize)make(&block, recording, sequence, 0));
}

static void add_armored(u32 sequence, const char *prefix, const char *line_end)
{
	char line[ARMOR_LINE_MAX];
	struct block block;

	make(&block, RUN, sequence, 0);
	for (size_t at = 0; at < SIZE; at += ARMOR_LINE_BYTES)
		g_string_append_printf(
			file, "%s%.*s%s", prefix,
			(int)armor_line(line, (u8 *)&block + at, min(SIZE - at, ARMOR_LINE_BYTES)) -
				1,
			line, line_end);
}

static void set_ring(u32 blocks)
{
	struct emulated *device = emulated_new(&disk_geometry);
	struct block block;
	struct ring ring;

	assert_int_equal(ring_label(&ring, &device->medium), 0);
	for (u32 sequence = 0; sequence < blocks; sequence++)
		assert_int_equal(ring_write(&ring, &block, make(&block, 1, sequence, BLOCK_RING)),
				 0);
	assert_int_equal(ring_flush(&ring), 0);
	g_string_append_len(g_string_truncate(file, 0), (char *)device->bytes, disk_geometry.size);
	emulated_free(device);
}

static int try_open(void)
{
	input_close(input);
	return input_from_bytes("test", file->str, file->len, &input);
}

static const struct input_recording *only(void)
{
	assert_int_equal(try_open(), 0);
	assert_int_equal(input->nr_recordings, 1);
	return input->recordings;
}

/* @expected lists the blocks, with a bar for each gap. */
static void assert_blocks(const char *expected, u64 damaged_bytes)
{
	const struct input_recording *recording = only();
	g_autoptr(GString) text = g_string_new("");

	for (size_t i = 0; i < recording->nr_blocks; i++)
		g_string_append_printf(text, "%s%x", recording->blocks[i].gap ? "|" : "",
				       test_block_id(&recording->blocks[i]));
	assert_string_equal(text->str, expected);
	assert_int_equal(recording->bytes, recording->nr_blocks * SIZE);
	assert_int_equal(recording->damaged_bytes, damaged_bytes);
}

static void console_text_between_blocks_is_no_damage(void **state)
{
	for (u32 i = 0; i < 10; i++) {
		g_string_append(file, CONSOLE);
		add(RUN, i, i + 1);
	}
	g_string_append(file, CONSOLE);
	assert_blocks("0123456789", 0);
	assert_int_equal(input->recordings->blocks[1].offset, SIZE + 2 * strlen(CONSOLE));
}

static void damage_costs_its_run_and_all_up_to_a_restart(void **state)
{
	add(RUN, 0, 10);
	file->str[6 * SIZE + 100] ^= 1;
	assert_blocks("01234|89", 3 * SIZE);
	g_string_erase(file, 6 * SIZE, SIZE);
	assert_blocks("01234|89", 3 * SIZE);
	g_string_insert(file, SIZE + 50, CONSOLE);
	assert_blocks("0|4|89", 6 * SIZE + strlen(CONSOLE));
}

static void every_truncation_is_counted(void **state)
{
	add(RUN, 0, 3);
	for (size_t kept = SIZE - 1; kept > 0; kept--) {
		g_string_truncate(file, 2 * SIZE + kept);
		assert_int_equal(only()->nr_blocks, 2);
		/* Blank bytes at the end cannot be told from padding. */
		assert_in_range(input->recordings->damaged_tail, kept - min(kept - 1, 4), kept);
	}
}

static void a_late_joiner_starts_at_a_restart(void **state)
{
	add(RUN, 0, 10);
	g_string_erase(file, 0, SIZE + 100);
	assert_blocks("|456789", 3 * SIZE - 100);
	assert_true(input->recordings->joined_late && !input->recordings->wrapped);
}

static void runs_in_one_log_are_told_apart(void **state)
{
	add(RUN + 5, 0, 3);
	add(RUN, 4, 5);
	add(RUN, 0, 1);
	add(RUN, 0, 2);
	assert_int_equal(try_open(), 0);
	assert_int_equal(input->nr_recordings, 4);
	for (size_t i = 0; i < 4; i++)
		assert_int_equal(input->recordings[i].number, i + 1);
	assert_int_equal(input->recordings[3].nr_blocks, 2);
}

static void armor_survives_terminals_and_loggers(void **state)
{
	static const char *const ends[] = { "\n", "\r\n", "\r", "\r\r\n", " \n\n", "\033[0m\n" };
	g_autofree char *wide = NULL;
	gsize size;

	g_string_append(file, "\xef\xbb\xbf");
	for (u32 i = 0; i < ARRAY_SIZE(ends) + 1; i++) {
		add_armored(i, i % 2 ? "[2024-01-01 10:00:00.123] # " : "",
			    ends[i % ARRAY_SIZE(ends)]);
		g_string_append(file, CONSOLE);
	}
	assert_blocks("0123456", 0);
	wide = g_convert(file->str, (gssize)file->len, "UTF-16LE", "UTF-8", NULL, &size, NULL);
	g_string_append_len(g_string_truncate(file, 0), wide, (gssize)size);
	assert_blocks("0123456", 0);
}

static void a_broken_armored_line_costs_only_to_the_restart(void **state)
{
	for (u32 i = 0; i < 5; i++)
		add_armored(i, "", "\n");
	g_string_insert(file, (gssize)file->len / 2, CONSOLE);
	assert_int_equal(only()->nr_blocks, 3);
	assert_true(input->recordings->blocks[2].gap);
	assert_in_range(input->recordings->damaged_bytes, 2 * SIZE - ARMOR_LINE_BYTES, 2 * SIZE);
}

static void count(void *context, const struct found *found)
{
	assert_int_equal(found->header.sequence, (*(u32 *)context)++);
}

static void bytes_may_arrive_one_by_one(void **state)
{
	struct scan_summary summary;
	u32 blocks = 0;
	struct scanner *scanner = scanner_new(count, &blocks);

	add(RUN, 0, 2);
	add_armored(2, "", "\r\n");
	for (size_t i = 0; i < file->len; i++)
		scanner_feed(scanner, file->str + i, 1);
	assert_int_equal(blocks, 3);
	scanner_finish(scanner, &summary);
	assert_int_equal(summary.size, file->len);
}

static void damage_to_any_block_of_a_ring_is_counted(void **state)
{
	for (u32 blocks = 30; blocks < 500; blocks += 290) {
		size_t total;

		set_ring(blocks);
		total = only()->nr_blocks;
		assert_int_equal(input->recordings->wrapped, blocks > 30);
		assert_int_equal(input->recordings->damaged_bytes, 0);
		for (size_t i = 0; i < total; i++) {
			u64 offset = only()->blocks[i].offset + 100;

			file->str[offset] ^= 1;
			assert_true(only()->nr_blocks < total);
			assert_true(input->recordings->damaged_bytes >= SIZE - 4);
			file->str[offset] ^= 1;
		}
	}
}

static void a_blanked_or_truncated_ring_says_so(void **state)
{
	set_ring(30);
	memset(file->str, 0, FILE_WRITE_UNIT + 2 * SIZE);
	assert_false(only()->wrapped);
	assert_int_equal(input->recordings->damaged_bytes, 4 * SIZE);

	set_ring(220);
	g_string_truncate(file, 60 * KIB);
	assert_in_range(only()->damaged_bytes, 35 * KIB, 36 * KIB + 4 * SIZE);
}

static void other_files_are_refused_by_name(void **state)
{
	struct block block;

	assert_true(try_open() < 0 && messages_said("is empty"));
	g_string_assign(file, CONSOLE);
	assert_true(try_open() < 0 && messages_said("not a mote recording"));
	g_string_assign(file, "PERFILE2");
	add(RUN, 0, 1);
	assert_true(try_open() < 0 && messages_said("mote-host import"));
	g_string_truncate(g_string_erase(file, 0, 8), SIZE - 1);
	assert_true(try_open() < 0 && messages_said("--armor"));
	set_ring(0);
	assert_true(try_open() < 0 && messages_said("no recording yet"));

	make(&block, RUN, 1, 0);
	block.header.version = FORMAT_VERSION + 1;
	g_string_append_len(g_string_truncate(file, 0), (char *)&block, SIZE);
	assert_true(try_open() < 0 && messages_said("newer mote-host"));
	block.header.crc = crc32c(&block.header.version,
				  SIZE - offsetof(struct block_header, version));
	g_string_append_len(g_string_truncate(file, 0), (char *)&block, SIZE);
	add(RUN, 0, 1);
	assert_true(try_open() < 0 && messages_said("newer mote-host"));
}

static int start(void **state)
{
	file = g_string_new("");
	return 0;
}

static int end(void **state)
{
	g_string_free(file, true);
	input_close(g_steal_pointer(&input));
	return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(console_text_between_blocks_is_no_damage),
		TEST(damage_costs_its_run_and_all_up_to_a_restart),
		TEST(every_truncation_is_counted),
		TEST(a_late_joiner_starts_at_a_restart),
		TEST(runs_in_one_log_are_told_apart),
		TEST(armor_survives_terminals_and_loggers),
		TEST(a_broken_armored_line_costs_only_to_the_restart),
		TEST(bytes_may_arrive_one_by_one),
		TEST(damage_to_any_block_of_a_ring_is_counted),
		TEST(a_blanked_or_truncated_ring_says_so),
		TEST(other_files_are_refused_by_name),
	};

	messages_catch();
	return cmocka_run_group_tests(tests, NULL, NULL);
}
