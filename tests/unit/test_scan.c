// SPDX-License-Identifier: MIT
/* Numbers, sizes and times as users write them, and the lines of /proc. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "core/lib/scan.h"
#include "drivers/kernel/proc/proc.h"

static u64 size_of(const char *text)
{
	u64 value;

	return parse_size(text, &value) ? value : NEVER;
}

static u64 time_of(const char *text)
{
	u64 value;

	return parse_time(text, NSEC_PER_SEC, &value) ? value : NEVER;
}

static void reads_sizes_and_times(void **state)
{
	const char *const sixteen[] = { "16M", "16 MiB", "16mb", "16384K", "16777216", "16.0 m" };
	const char *const bad[] = {
		"", "M", "-1", "1 1", "1x", "1,5", "1e3", "99999999999999999999"
	};

	for (size_t i = 0; i < ARRAY_SIZE(sixteen); i++)
		assert_int_equal(size_of(sixteen[i]), 16 << 20);
	assert_int_equal(size_of("1.5G"), 3ULL << 29);
	assert_int_equal(size_of("9999999999G"), NEVER);
	assert_int_equal(time_of(".25"), 250 * NSEC_PER_MSEC);
	assert_int_equal(time_of("250 MS"), 250 * NSEC_PER_MSEC);
	assert_int_equal(time_of("1.5min"), 90 * NSEC_PER_SEC);
	assert_int_equal(time_of("2d"), 2 * 86400 * NSEC_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_int_equal(size_of(bad[i]), NEVER);
		assert_int_equal(time_of(bad[i]), NEVER);
	}
}

static void reads_ranges(void **state)
{
	const char *list = "0,2-5,9-7";
	u32 first, last;

	assert_true(scan_range(&list, &first, &last) && first == 0 && last == 0);
	assert_true(scan_range(&list, &first, &last) && first == 2 && last == 5);
	assert_false(scan_range(&list, &first, &last));
	assert_string_equal(list, "9-7");
}

static void a_task_name_may_hold_parentheses(void **state)
{
	struct proc_stat stat;

	assert_true(
		proc_parse_stat("7 (a) Z 1 (b) S 42 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 3 0", &stat));
	assert_string_equal(stat.comm, "a) Z 1 (b");
	assert_true(stat.ppid == 42 && stat.nr_threads == 3 && !stat.is_zombie);
	assert_false(proc_parse_stat("7 (cut", &stat));
	assert_false(proc_parse_stat("", &stat));
}

static void reads_mappings_and_modules(void **state)
{
	struct proc_module module;
	struct mmap2_body body;

	assert_string_equal(
		proc_parse_map("1000-3000 r-xp 0000a000 fe:01 77   /a b (deleted)", &body),
		"/a b (deleted)");
	assert_true(body.start == 0x1000 && body.length == 0x2000 && body.offset == 0xa000);
	assert_true(body.file.major == 0xfe && body.file.inode == 77);
	assert_int_equal(body.prot, PROT_READ | PROT_EXEC);
	assert_string_equal(proc_parse_map("1000-3000 rwxp 00000000 00:00 0", &body), "//anon");
	assert_null(proc_parse_map("1000-3000 r-xp", &body));

	assert_true(proc_parse_module("jbd2 4096 1 ext4, Live 0xffffffffc0001000 (E)", &module));
	assert_true(module.length == 4 && module.size == 4096);
	assert_int_equal(module.start, 0xffffffffc0001000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_sizes_and_times),
		cmocka_unit_test(reads_ranges),
		cmocka_unit_test(a_task_name_may_hold_parentheses),
		cmocka_unit_test(reads_mappings_and_modules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
