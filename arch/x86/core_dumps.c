// SPDX-License-Identifier: MIT
#include "arch/core_dumps.h"

#define NO ARCH_NONE

static const int8_t x86_64_words[ARCH_MAX_REGISTERS] = {
	10, 5, 11, 12, 13, 14, 4, 19, 16, NO, NO, NO, NO, NO, NO, NO, 9, 8, 7, 6, 3, 2, 1, 0,
};

static const int8_t i386_words[ARCH_MAX_REGISTERS] = {
	6, 0, 1, 2, 3, 4, 5, 15, 12, NO, NO, NO, NO, NO, NO, NO,
};

const struct arch_dump arch_dumps[] = {
	{ &arch_x86_64, x86_64_words, x86_call_target, 2, 18 },
	{ &arch_i386, i386_words, x86_call_target, 2, 10 },
	{ NULL },
};
