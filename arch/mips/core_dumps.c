// SPDX-License-Identifier: MIT
#include "arch/core_dumps.h"
#include "core/lib/byte_order.h"

/* Six words of padding, the 32 registers, lo, hi and then the program counter. */
static const int8_t words[ARCH_MAX_REGISTERS] = {
	40, 7,	8,  9,	10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
	22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37,
};

const struct arch_dump arch_dumps[] = {
	{ &arch_mips, words, mips_call_target, 1, 66 + LOW_HALF, .code_before_errno = true },
	{ NULL },
};
