// SPDX-License-Identifier: MIT
#include <elf.h>

#include "arch/arch.h"

const struct arch_abi arch_arm64 = {
	.name = "aarch64",
	.other_names = "arm64 ",
	.register_names = "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 "
			  "x20 x21 x22 x23 x24 x25 x26 x27 x28 x29 lr sp pc",
	.compat = &arch_arm,
	.mask = 0x1ffffffff,
	.signs_pointers = true,
	.chains_lack_lr = true,
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.ip = 32,
	.sp = 31,
	.fp = 29,
	.lr = 30,
	.result = 0,
	.nr_kernel_arguments = 8,
	.nr_user_arguments = 8,
	.arguments = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.nr_registers = 33,
	.dwarf = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,	 16,
		   17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, ARCH_NONE },
};
