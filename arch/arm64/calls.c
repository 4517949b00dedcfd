// SPDX-License-Identifier: MIT
#include "arch/calls.h"

uint64_t a64_call_target(uint64_t code, uint64_t address)
{
	uint32_t last = code >> 32;

	if (last >> 26 == 0x25) /* BL */
		return address - 4 + 4 * arch_signed(last, 26);
	return (last & 0xfffffc1f) == 0xd63f0000 ? ARCH_ANY_TARGET : 0; /* BLR */
}

static uint64_t thumb_call_target(uint32_t first, uint32_t second, uint64_t address)
{
	uint32_t sign = first >> 10 & 1, distance;

	if ((second & 0xff87) == 0x4780) /* BLX Rm */
		return ARCH_ANY_TARGET;
	if ((first & 0xf800) != 0xf000 || (second & 0xc000) != 0xc000) /* BL, BLX */
		return 0;
	distance = sign << 24 | (~(second >> 13 ^ sign) & 1) << 23 |
		   (~(second >> 11 ^ sign) & 1) << 22 | (first & 0x3ff) << 12 |
		   (second & 0x7ff) << 1;
	/* BLX goes to Arm code, which is aligned. */
	return (address + arch_signed(distance, 25)) & ~(second & 0x1000 ? 1ull : 3ull);
}

uint64_t a32_call_target(uint64_t code, uint64_t address)
{
	uint32_t last = code >> 32;
	uint64_t target = address + 4 + 4 * arch_signed(last, 24);

	if (address & 1)
		return thumb_call_target(last & 0xffff, last >> 16, address);
	if (last >> 25 == 0x7d) /* BLX, to Thumb code */
		return target + (last >> 23 & 2);
	if ((last >> 24 & 0xf) == 0xb) /* BL */
		return target;
	return (last & 0x0ffffff0) == 0x012fff30 ? ARCH_ANY_TARGET : 0; /* BLX Rm */
}
