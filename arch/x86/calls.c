// SPDX-License-Identifier: MIT
#include "arch/calls.h"

#define CALL_RELATIVE 0xe8
/* The opcode, and the field of the next byte that makes it a call. */
#define CALL_INDIRECT	   0x10ff
#define CALL_INDIRECT_MASK 0x38ff

uint64_t x86_call_target(uint64_t code, uint64_t address)
{
	if ((uint8_t)(code >> 24) == CALL_RELATIVE)
		return address + arch_signed(code >> 32, 32);
	for (int size = 2; size <= 7; size++)
		if ((code >> (64 - 8 * size) & CALL_INDIRECT_MASK) == CALL_INDIRECT)
			return ARCH_ANY_TARGET;
	return 0;
}
