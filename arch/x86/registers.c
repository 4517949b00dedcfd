// SPDX-License-Identifier: MIT
#include <elf.h>

#include "arch/arch.h"

enum {
	AX,
	BX,
	CX,
	DX,
	SI,
	DI,
	BP,
	SP,
	IP,
	R8 = 16,
	R9
};

#define COMMON_NAMES "ax bx cx dx si di bp sp ip flags cs ss ds es fs gs"
#define NO	     ARCH_NONE

const struct arch_abi arch_i386 = {
	.name = "i686",
	.other_names = "i386 i486 i586 ",
	.register_names = COMMON_NAMES,
	.mask = 0xffff,
	.elf_machine = EM_386,
	.word_size = 4,
	.ip = IP,
	.sp = SP,
	.fp = BP,
	.lr = ARCH_NONE,
	.result = AX,
	/* The kernel is built with -mregparm=3; programs pass everything on the stack. */
	.nr_kernel_arguments = 3,
	.arguments = { AX, DX, CX },
	.nr_registers = 16,
	.dwarf = { 0, 3, 1, 2, 6, 7, 5, 4, 8, NO, NO, NO, NO, NO, NO, NO },
};

const struct arch_abi arch_x86_64 = {
	.name = "x86_64",
	.other_names = "amd64 ",
	.register_names = COMMON_NAMES " r8 r9 r10 r11 r12 r13 r14 r15",
	.compat = &arch_i386,
	.mask = 0xff0fff, /* it refuses ds, es, fs and gs */
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.ip = IP,
	.sp = SP,
	.fp = BP,
	.lr = ARCH_NONE,
	.result = AX,
	.nr_kernel_arguments = 6,
	.nr_user_arguments = 6,
	.arguments = { DI, SI, DX, CX, R8, R9 },
	.nr_registers = 24,
	.dwarf = { 0,  3,  2,  1,  4, 5, 6,  7,	 16, NO, NO, NO,
		   NO, NO, NO, NO, 8, 9, 10, 11, 12, 13, 14, 15 },
};
