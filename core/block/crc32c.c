/* SPDX-License-Identifier: MIT */
#include "arch/arch.h"
#include "core/block/crc32c.h"

#define POLYNOMIAL 0x82f63b78 /* bit-reversed */

/* Made at first use: a kilobyte of bss costs no flash, and none of RAM if it is never touched. */
static u32 table[256];

static void make_table(void)
{
	for (u32 byte = 0; byte < ARRAY_SIZE(table); byte++) {
		u32 state = byte;

		for (int bit = 0; bit < 8; bit++)
			state = state >> 1 ^ (state & 1 ? POLYNOMIAL : 0);
		table[byte] = state;
	}
}

u32 crc32c_portable(u32 state, const void *bytes, size_t size)
{
	if (!table[1])
		make_table();
	for (const u8 *at = bytes; size--; at++)
		state = state >> 8 ^ table[(u8)(state ^ *at)];
	return state;
}

u32 crc32c(const void *bytes, size_t size)
{
	u32 state = ~0u;

	if (!arch_crc32c(&state, bytes, size))
		state = crc32c_portable(state, bytes, size);
	return ~state;
}
