// SPDX-License-Identifier: MIT
/* The page parser, on what a guest seldom gives: discarded entries, absolute times, damage. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/ftrace/buffer_page.h"

#define HEADER(type, delta) ((type) | (u32)(delta) << FTRACE_TYPE_BITS)
#define START		    1000

static const struct ftrace_page_layout wide = { 4096, 0, 8, 16, 8 }, narrow = { 4096, 0, 8, 12, 4 };
static u8 bytes[4096];
static struct ftrace_page page;

static void open_page(const struct ftrace_page_layout *layout, u64 time, u64 flags,
		      const u32 *words, size_t size)
{
	u64 commit = size | flags;

	memset(bytes, 0xee, sizeof(bytes));
	memcpy(bytes, &time, sizeof(time));
	memcpy(bytes + layout->commit_offset, &commit, layout->long_size);
	memcpy(bytes + layout->data_offset, words, size);
	assert_int_equal(ftrace_page_open(&page, layout, bytes, sizeof(bytes)), 0);
}

static void expect_entry(u64 time, u32 size, u8 first)
{
	assert_int_equal(ftrace_page_next(&page), 1);
	assert_int_equal(page.time, time);
	assert_int_equal(page.payload.size, size);
	assert_int_equal(page.payload.at[0], first);
}

static void layout_comes_from_the_header(void **state)
{
	struct ftrace_page_layout layout;

	assert_int_equal(ftrace_page_layout_parse(
				 &layout, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\n"
					  "\tfield: local_t commit;\toffset:8;\tsize:4;\n"
					  "\tfield: int overwrite;\toffset:8;\tsize:1;\n"
					  "\tfield: char data;\toffset:12;\tsize:131060;\n"),
			 0);
	assert_int_equal(layout.size, 128 * KIB);
	assert_int_equal(layout.long_size, 4);
	assert_int_equal(layout.data_offset, 12);
	assert_int_equal(ftrace_page_layout_parse(&layout, "field: char data; offset:1; size:2;"),
			 -EBADMSG);
}

static void every_kind_of_entry(void **state)
{
	/* clang-format off */
	const u32 words[] = {
		HEADER(2, 5), 'a', 0,
		HEADER(FTRACE_TYPE_TIME_EXTEND, 1), 3,
		HEADER(FTRACE_TYPE_LONG, 0), 16, 'b', 0, 0,
		HEADER(FTRACE_TYPE_PADDING, 7), 8, 'x',
		HEADER(1, 1), 'c',
		HEADER(FTRACE_TYPE_TIME_STAMP, 9), 4,
		HEADER(1, 2), 'd',
		HEADER(FTRACE_TYPE_PADDING, 0),
		HEADER(1, 1), 'x',
	};
	/* clang-format on */
	const u64 extended = START + 5 + (3ull << FTRACE_DELTA_BITS) + 1;

	for (int i = 0; i < 2; i++) {
		open_page(i ? &wide : &narrow, START, 0, words, sizeof(words));
		assert_false(page.missed);
		expect_entry(START + 5, 8, 'a');
		expect_entry(extended, 12, 'b');
		expect_entry(extended + 7 + 1, 4, 'c');
		expect_entry((4ull << FTRACE_DELTA_BITS) + 9 + 2, 4, 'd');
		assert_int_equal(ftrace_page_next(&page), 0);
	}
}

static void absolute_time_keeps_and_carries_the_top_bits(void **state)
{
	const u32 words[] = { HEADER(FTRACE_TYPE_TIME_STAMP, 9), 0, HEADER(1, 0), 'a' };

	open_page(&wide, BIT(60) + 3, 0, words, sizeof(words));
	expect_entry(BIT(60) + 9, 4, 'a');
	open_page(&wide, BIT(60) + 30, 0, words, sizeof(words));
	expect_entry(BIT(60) + BIT(59) + 9, 4, 'a');
}

static void missed_events_are_marked_and_counted(void **state)
{
	const u64 sign_extended = ~0ull << 31;
	const u32 words[] = { HEADER(1, 0), 'a' };

	open_page(&wide, START, sign_extended, words, sizeof(words));
	assert_true(page.missed);
	assert_int_equal(page.nr_missed, 0);
	expect_entry(START, 4, 'a');

	open_page(&narrow, START, FTRACE_MISSED_EVENTS | FTRACE_MISSED_STORED, words,
		  sizeof(words));
	assert_int_equal(page.nr_missed, 0xeeeeeeee);
}

static void damage_ends_the_page(void **state)
{
	const u32 too_long[] = { HEADER(1, 0), 'a', HEADER(2, 0), 'b' };
	const u32 no_length[] = { HEADER(FTRACE_TYPE_LONG, 0), 0, 0 };

	open_page(&wide, START, 0, too_long, sizeof(too_long));
	expect_entry(START, 4, 'a');
	assert_int_equal(ftrace_page_next(&page), -EBADMSG);
	assert_int_equal(ftrace_page_next(&page), 0);

	open_page(&wide, START, 0, no_length, sizeof(no_length));
	assert_int_equal(ftrace_page_next(&page), -EBADMSG);

	assert_int_equal(ftrace_page_open(&page, &wide, bytes, wide.data_offset + 4), -EBADMSG);
	assert_int_equal(ftrace_page_next(&page), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(layout_comes_from_the_header),
		cmocka_unit_test(every_kind_of_entry),
		cmocka_unit_test(absolute_time_keeps_and_carries_the_top_bits),
		cmocka_unit_test(missed_events_are_marked_and_counted),
		cmocka_unit_test(damage_ends_the_page),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
