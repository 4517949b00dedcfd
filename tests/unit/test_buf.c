// SPDX-License-Identifier: MIT
/* The formatter, against the C library's, and its escaping. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "core/lib/buf.h"

#define AS_PRINTF(...)                                             \
	do {                                                       \
		char expected[100];                                \
		BUF(actual, sizeof(expected));                     \
		snprintf(expected, sizeof(expected), __VA_ARGS__); \
		buf_printf(&actual, __VA_ARGS__);                  \
		assert_string_equal(actual.text, expected);        \
	} while (0)

static void formats_as_printf_does(void **state)
{
	srandom(1);
	for (int i = 0; i < 2000; i++) {
		u64 wide = ((u64)random() << 33 ^ random()) >> random() % 64;
		int narrow = (int)wide, width = (int)(random() % 24);

		AS_PRINTF("%d %u %x %c%%", narrow, narrow, narrow, 'a' + i % 26);
		AS_PRINTF("%lld %llu %zu", (s64)-wide, wide, (size_t)wide);
		AS_PRINTF("%0*d|%-*llx|%*u", width, narrow, width, wide, width, narrow);
		AS_PRINTF("%*.*s|%-9s|", width, i % 8, "a word", "left");
	}
}

static void assert_escaped(const char *text, const char *expected)
{
	BUF(buf, 100);

	buf_printf(&buf, "%s", text);
	assert_string_equal(buf.text, expected);
}

static void escapes_what_could_drive_a_terminal(void **state)
{
	assert_escaped("\033[2J\n\177", "\\x1b[2J\\x0a\\x7f");
	assert_escaped("\xc2\x9b", "\\xc2\\x9b");
	assert_escaped("\xc0\x9b \xed\xa0\x80", "\\xc0\\x9b \\xed\\xa0\\x80");
	assert_escaped("cut \xe2\x82", "cut \\xe2\\x82");
	assert_escaped("größe € 😀", "größe € 😀");
}

static void keeps_newlines_only_in_own_text(void **state)
{
	BUF(buf, 100);

	buf_printf(&buf, "'%s': %pL.", "a\nname", "cause\ncure\033");
	assert_string_equal(buf.text, "'a\\x0aname': cause\ncure\\x1b.");
}

static void cuts_off_what_does_not_fit(void **state)
{
	for (size_t size = 1; size < 20; size++) {
		char *storage = malloc(size);
		struct buf buf = buf_init(storage, size);

		buf_printf(&buf, "%s %08d %9s", "abc", -5, "\1");
		assert_true(buf_full(&buf));
		assert_int_equal(strlen(storage), size - 1);
		free(storage);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formats_as_printf_does),
		cmocka_unit_test(escapes_what_could_drive_a_terminal),
		cmocka_unit_test(keeps_newlines_only_in_own_text),
		cmocka_unit_test(cuts_off_what_does_not_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
