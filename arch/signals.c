// SPDX-License-Identifier: MIT
#include "arch/signals.h"

#include <string.h>

#define CODE(bytes) bytes, sizeof(bytes) - 1
#define NO	    ARCH_NONE
#define SIGINFO	    128

static const int8_t x86_64_words[ARCH_MAX_REGISTERS] = {
	13, 11, 14, 12, 9, 8, 10, 15, 16, NO, NO, NO, NO, NO, NO, NO, 0, 1, 2, 3, 4, 5, 6, 7,
};

static const int8_t i386_words[ARCH_MAX_REGISTERS] = {
	11, 8, 10, 9, 5, 4, 6, 7, 14, NO, NO, NO, NO, NO, NO, NO,
};

/* Each register has 64 bits, and the program counter comes before register 0. */
static const int8_t mips_words[ARCH_MAX_REGISTERS] = {
	0,  4,	6,  8,	10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32,
	34, 36, 38, 40, 42, 44, 46, 48, 50, 52, NO, NO, 58, 60, 62, 64,
};

/* The 32-bit ABIs have an older frame without a siginfo, beside that of rt_sigreturn. */
static const struct arch_signal_frame frames[] = {
	{ &arch_x86_64, CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"), 40, x86_64_words },
	{ &arch_x86_64, CODE("\xb8\x0f\0\0\0\x0f\x05"), 40, x86_64_words },
	{ &arch_i386, CODE("\x58\xb8\x77\0\0\0\xcd\x80"), 4, i386_words },
	{ &arch_i386, CODE("\xb8\xad\0\0\0\xcd\x80"), 12 + SIGINFO + 20, i386_words },
	{ &arch_arm64, CODE("\x68\x11\x80\xd2\x01\0\0\xd4"), SIGINFO + 184 },
	{ &arch_riscv64, CODE("\x93\x08\xb0\x08\x73\0\0\0"), SIGINFO + 176 },
	/* Each in Arm, Thumb and Thumb-2. */
	{ &arch_arm, CODE("\x77\x70\xa0\xe3\0\0\0\xef"), 32 },
	{ &arch_arm, CODE("\x77\x27\0\xdf"), 32 },
	{ &arch_arm, CODE("\x4f\xf0\x77\x07\0\xdf"), 32 },
	{ &arch_arm, CODE("\xad\x70\xa0\xe3\0\0\0\xef"), SIGINFO + 32 },
	{ &arch_arm, CODE("\xad\x27\0\xdf"), SIGINFO + 32 },
	{ &arch_arm, CODE("\x4f\xf0\xad\x07\0\xdf"), SIGINFO + 32 },
	/* Little-endian, then big-endian, where the low half of a register is its second word. */
	{ &arch_mips, CODE("\x17\x10\x02\x24\x0c\0\0\0"), 32, mips_words },
	{ &arch_mips, CODE("\x61\x10\x02\x24\x0c\0\0\0"), SIGINFO + 56, mips_words },
	{ &arch_mips, CODE("\x24\x02\x10\x17\0\0\0\x0c"), 32 + 4, mips_words },
	{ &arch_mips, CODE("\x24\x02\x10\x61\0\0\0\x0c"), SIGINFO + 56 + 4, mips_words },
};

const struct arch_signal_frame *arch_signal_frame(const struct arch_abi *abi, const void *code,
						  size_t size)
{
	for (size_t i = 0; i < sizeof(frames) / sizeof(frames[0]); i++)
		if (frames[i].abi == abi && size >= frames[i].code_size &&
		    !memcmp(code, frames[i].code, frames[i].code_size))
			return &frames[i];
	return NULL;
}
