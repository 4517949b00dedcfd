/* SPDX-License-Identifier: MIT */
/*
 * Numbers among bytes. A struct is always in the processor's order, as are the kernel's bytes, and
 * all that mote stores is little-endian. On a little-endian processor, what is here costs no more
 * than memcpy().
 */
#pragma once

#include <endian.h>

#include "core/lib/types.h"

#define CPU_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Whether this program may meet the other order. The host imports files of either. */
#define HAS_SWAPPING (CPU_IS_BIG_ENDIAN || IS_ENABLED(MOTE_HOST))

/* Of a u64 that is taken as two u32, the index of the less significant. */
#define LOW_HALF CPU_IS_BIG_ENDIAN

/* A number of @size bytes, at most 8, that need not be aligned. The usual sizes cost no call. */
static HOT_INLINE u64 load_bytes(const void *at, size_t size)
{
	u64 wide = 0;
	u32 narrow;

	if (size == sizeof(narrow)) {
		memcpy(&narrow, at, sizeof(narrow));
		return narrow;
	}
	if (size == sizeof(wide))
		memcpy(&wide, at, sizeof(wide));
	else
		for (const u8 *bytes = at; size; size--)
			wide = wide << 8 | (CPU_IS_BIG_ENDIAN ? *bytes++ : bytes[size - 1]);
	return wide;
}

/* The same in a given order. */
static ALWAYS_INLINE u64 load_ordered(const void *at, size_t size, bool is_big)
{
	u64 value = load_bytes(at, size);

	if (is_big == CPU_IS_BIG_ENDIAN || !size)
		return value;
	return __builtin_bswap64(value) >> (64 - 8 * size);
}

static ALWAYS_INLINE u64 load_le(const void *at, size_t size)
{
	return load_ordered(at, size, false);
}

/* Writes the low @size bytes of @value. */
static ALWAYS_INLINE void store_ordered(void *at, u64 value, size_t size, bool is_big)
{
	value = is_big ? htobe64(value << (64 - 8 * size) % 64) : htole64(value);
	memcpy(at, &value, size);
}

static ALWAYS_INLINE void store_bytes(void *at, u64 value, size_t size)
{
	store_ordered(at, value, size, CPU_IS_BIG_ENDIAN);
}

static ALWAYS_INLINE void store_le(void *at, u64 value, size_t size)
{
	store_ordered(at, value, size, false);
}

/* Reverses the bytes of each whole number of @unit bytes among these @size. */
void swap_numbers(void *at, size_t size, size_t unit);

/* Turns such numbers from the processor's order to little-endian, or back. */
static ALWAYS_INLINE void swap_le(void *at, size_t size, size_t unit)
{
	if (CPU_IS_BIG_ENDIAN)
		swap_numbers(at, size, unit);
}
