// SPDX-License-Identifier: MIT
#include <elf.h>

#include "arch/arch.h"

/* Set in a pointer to MIPS16 or microMIPS code. */
#define ISA_BIT 1
#define NO	ARCH_NONE

/* The program counter has the place of register 0. */
enum {
	PC,
	V0 = 2,
	A0 = 4,
	A1,
	A2,
	A3,
	K0 = 26,
	K1,
	SP = 29,
	FP,
	RA
};

/* o32 in either byte order: uname does not tell them apart. */
const struct arch_abi arch_mips = {
	.name = "mips",
	.other_names = "",
	.register_names = "pc at v0 v1 a0 a1 a2 a3 t0 t1 t2 t3 t4 t5 t6 t7 "
			  "s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp fp ra",
	/* The kernel accepts a mask with its own two registers, and then warns at the first sample.
	 */
	.mask = 0xffffffff & ~(1u << K0 | 1u << K1),
	.mode_bits = ISA_BIT,
	.no_user_chains = true,
	.probes_by_number = true,
	.elf_machine = EM_MIPS,
	.word_size = 4,
	.ip = PC,
	.sp = SP,
	.fp = FP,
	.lr = RA,
	.result = V0,
	.nr_kernel_arguments = 4,
	.nr_user_arguments = 4,
	.arguments = { A0, A1, A2, A3 },
	.nr_registers = 32,
	.dwarf = { NO, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
		   16, 17, 18, 19, 20, 21, 22, 23, 24, 25, NO, NO, 28, 29, 30, 31 },
};
