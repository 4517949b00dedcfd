// SPDX-License-Identifier: MIT
#include "arch/calls.h"

/* Each with ra as its destination. */
#define JAL   0x0ef
#define JALR  0x0e7
#define AUIPC 0x097

uint64_t riscv_call_target(uint64_t code, uint64_t address)
{
	uint32_t before = code, last = code >> 32;
	uint32_t distance = (last >> 31) << 20 | (last & 0xff000) | (last >> 20 & 1) << 11 |
			    (last >> 20 & 0x7fe);

	if ((last & 0xfff) == JAL)
		return address - 4 + arch_signed(distance, 21);
	if ((last & 0xfff) != JALR)
		return (last >> 16 & 0xf07f) == 0x9002 ? ARCH_ANY_TARGET : 0; /* C.JALR */
	if ((before & 0xfff) != AUIPC)
		return ARCH_ANY_TARGET;
	return address - 8 + arch_signed(before & ~0xfffu, 32) + arch_signed(last >> 20, 12);
}
