/* SPDX-License-Identifier: MIT */
#include "arch/arch.h"
#include "core/block/crc32c.h"

/* What each nibble leaves after four steps with the bit-reversed polynomial, 0x82f63b78. */
static const u32 table[16] = {
	0x00000000, 0x105ec76f, 0x20bd8ede, 0x30e349b1, 0x417b1dbc, 0x5125dad3,
	0x61c69362, 0x7198540d, 0x82f63b78, 0x92a8fc17, 0xa24bb5a6, 0xb21572c9,
	0xc38d26c4, 0xd3d3e1ab, 0xe330a81a, 0xf36e6f75,
};

u32 crc32c_portable(u32 state, const void *bytes, size_t size)
{
	for (const u8 *at = bytes; size--; at++) {
		state ^= *at;
		state = state >> 4 ^ table[state & 15];
		state = state >> 4 ^ table[state & 15];
	}
	return state;
}

u32 crc32c(const void *bytes, size_t size)
{
	u32 state = ~0u;

	if (!arch_crc32c(&state, bytes, size))
		state = crc32c_portable(state, bytes, size);
	return ~state;
}
