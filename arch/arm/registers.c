// SPDX-License-Identifier: MIT
#include <elf.h>

#include "arch/arch.h"

#define THUMB_BIT 1

const struct arch_abi arch_arm = {
	.name = "armv7l",
	.other_names = "arm ",
	.register_names = "r0 r1 r2 r3 r4 r5 r6 r7 r8 r9 r10 fp ip sp lr pc",
	.mask = 0xffff,
	.mode_bits = THUMB_BIT,
	.chains_lack_lr = true,
	.elf_machine = EM_ARM,
	.word_size = 4,
	.ip = 15,
	.sp = 13,
	.fp = 11,
	.lr = 14,
	.result = 0,
	.nr_kernel_arguments = 4,
	.nr_user_arguments = 4,
	.arguments = { 0, 1, 2, 3 },
	.nr_registers = 16,
	.dwarf = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 },
};
