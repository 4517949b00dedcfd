// SPDX-License-Identifier: MIT
#include <endian.h>

#include "arch/calls.h"

#define JAL  3
#define JALX 29 /* as JAL, to code of the other instruction set */

/* JAL replaces the low 28 bits of the address. */
static uint64_t in_region(uint64_t address, uint32_t index)
{
	return (address & ~0xfffffffull) | (index & 0x3ffffff) << 2;
}

/* The halfword that starts @back bytes before the end of @code. */
static uint32_t halfword(uint64_t code, int back)
{
	return htole16(code >> (64 - 8 * back));
}

static uint64_t mips16_call_target(uint64_t code, uint64_t address)
{
	uint32_t first = halfword(code, 6);

	if (first >> 11 == JAL)
		return in_region(address,
				 (first & 0x1f) << 21 | (first & 0x3e0) << 11 | halfword(code, 4));
	if ((halfword(code, 4) & 0xf8ff) == 0xe840) /* JALR */
		return ARCH_ANY_TARGET;
	return (halfword(code, 2) & 0xf8ff) == 0xe8c0 ? ARCH_ANY_TARGET : 0; /* JALRC */
}

/* A call returns past its delay slot. */
uint64_t mips_call_target(uint64_t code, uint64_t address)
{
	uint32_t call = htole32(code);

	if (address & 1)
		return mips16_call_target(code, address);
	if (call >> 26 == JAL || call >> 26 == JALX)
		return in_region(address, call);
	if ((call & 0xfc1e0000) == 0x04100000) /* BAL, and its conditional forms */
		return address - 4 + 4 * arch_signed(call, 16);
	return (call & 0xfc1ff83f) == 0x0000f809 ? ARCH_ANY_TARGET : 0; /* JALR */
}
