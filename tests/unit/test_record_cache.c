// SPDX-License-Identifier: MIT
/* The cache of side-band records. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/recorder/emit.h"
#include "drivers/describe/record_cache.h"

static u64 storage[4 * CACHED_MAX / sizeof(u64)];
static struct record_cache cache;
static struct recorder recorders[2];
static u64 emitted;

/* In place of the recorder's: the sum of the first words tells which records came. */
void emit_sideband(struct recorder *recorder, u32 type, u16 misc, const void *body, size_t size)
{
	emitted += *(const u64 *)body;
}

static int set_up(void **state)
{
	static struct described_entry entries[2][64];

	cache = RECORD_CACHE(storage, PERF_RECORD_KSYMBOL, SUBJECT_BPF_SYMBOL);
	for (int i = 0; i < 2; i++)
		recorders[i].described = (struct described){ entries[i], ARRAY_SIZE(entries[i]) };
	return 0;
}

static void put(u64 key, u32 span, u64 word, u32 size)
{
	u64 body[CACHED_MAX / sizeof(u64) + 1] = { word };

	cache_put(&cache, key, span, (struct bytes){ (u8 *)body, size });
}

static u64 emit(int recorder, u64 key)
{
	emitted = 0;
	return cache_describe(&cache, &recorders[recorder], key) ? emitted : NEVER;
}

static void emits_once_in_each_segment_of_each_recorder(void **state)
{
	put(100, 10, 7, 8);
	assert_int_equal(emit(0, 99), NEVER);
	assert_int_equal(emit(0, 110), NEVER);
	assert_int_equal(emit(0, 109), 7);
	assert_int_equal(emit(0, 100), 0);
	assert_int_equal(emit(1, 100), 7);
	described_clear(&recorders[0].described);
	assert_int_equal(emit(0, 100), 7);
	assert_int_equal(emit(1, 100), 0);

	put(100, 10, 8, 16);
	assert_int_equal(emit(0, 100), 8);
	cache_drop(&cache, 100);
	assert_int_equal(cache.used, 0);

	put(1, 1, 9, CACHED_MAX + 8);
	assert_int_equal(emit(0, 1), 0);
}

static void evicts_the_oldest_and_counts_them(void **state)
{
	const u64 total = 1000;

	for (u64 key = 1; key <= total; key++)
		put(key, 1, key, 8 + key * 88 % CACHED_MAX);
	assert_in_range(cache.evicted, 1, total - 3);
	for (u64 key = 1; key <= total; key++)
		assert_int_equal(emit(0, key), key <= cache.evicted ? NEVER : key);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(emits_once_in_each_segment_of_each_recorder, set_up),
		cmocka_unit_test_setup(evicts_the_oldest_and_counts_them, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
