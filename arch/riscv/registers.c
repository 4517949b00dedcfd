// SPDX-License-Identifier: MIT
#include <elf.h>

#include "arch/arch.h"

enum {
	PC,
	RA,
	SP,
	S0 = 8,
	A0 = 10,
	A1,
	A2,
	A3,
	A4,
	A5,
	A6,
	A7
};

const struct arch_abi arch_riscv64 = {
	.name = "riscv64",
	.other_names = "",
	.register_names = "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 "
			  "s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6",
	.mask = 0xffffffff,
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.ip = PC,
	.sp = SP,
	.fp = S0,
	.lr = RA,
	.result = A0,
	.nr_kernel_arguments = 8,
	.nr_user_arguments = 8,
	.arguments = { A0, A1, A2, A3, A4, A5, A6, A7 },
	.nr_registers = 32,
	.dwarf = { ARCH_NONE, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
		   16,	      17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31 },
};
