// SPDX-License-Identifier: MIT
/* The keep of side-band records. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/pipe/loop.h"
#include "drivers/source/perf/keep.h"

#define TYPE PERF_RECORD_KSYMBOL

static u64 storage[4 * KEPT_MAX / sizeof(u64)];
static u64 emitted;

/* In place of the loop's: the sum of the first words tells which records came. */
void emit_sideband(u32 type, u16 misc, const void *body, size_t size)
{
	emitted += *(const u64 *)body;
}

static void put(struct keep *keep, u64 key, u32 span, u64 word, u32 size)
{
	u64 body[KEPT_MAX / sizeof(u64) + 1] = { word };

	keep_put(keep, TYPE, key, span, (struct bytes){ (u8 *)body, size });
}

static u64 emit(struct keep *keep, u64 key)
{
	emitted = 0;
	return keep_emit(keep, TYPE, key) ? emitted : NEVER;
}

static void emits_once_in_each_segment(void **state)
{
	struct keep keep = KEEP_IN(storage);

	put(&keep, 100, 10, 7, 8);
	assert_int_equal(emit(&keep, 99), NEVER);
	assert_int_equal(emit(&keep, 110), NEVER);
	assert_int_equal(emit(&keep, 109), 7);
	assert_int_equal(emit(&keep, 100), 0);
	keep_begin_segment(&keep);
	assert_int_equal(emit(&keep, 100), 7);

	put(&keep, 100, 10, 8, 16);
	assert_int_equal(emit(&keep, 100), 8);
	keep_drop(&keep, TYPE, 100);
	assert_int_equal(keep.used, 0);

	put(&keep, 1, 1, 9, KEPT_MAX + 8);
	assert_int_equal(emit(&keep, 1), 0);
}

static void evicts_the_oldest_and_counts_them(void **state)
{
	struct keep keep = KEEP_IN(storage);
	const u64 total = 1000;

	for (u64 key = 1; key <= total; key++)
		put(&keep, key, 1, key, 8 + key * 88 % KEPT_MAX);
	assert_in_range(keep.evicted, 1, total - 3);
	for (u64 key = 1; key <= total; key++)
		assert_int_equal(emit(&keep, key), key <= keep.evicted ? NEVER : key);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(emits_once_in_each_segment),
		cmocka_unit_test(evicts_the_oldest_and_counts_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
