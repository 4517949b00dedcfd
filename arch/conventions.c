// SPDX-License-Identifier: MIT
#include "arch/conventions.h"

#define X86_BP	  6
#define A64_FP	  29
#define ARM_FP	  11
#define THUMB_FP  7
#define RISCV_S0  8
#define MIPS16_S1 17

/* clang-format off */
static const struct arch_convention conventions[] = {
	{ &arch_x86_64, x86_call_target, ARCH_NONE, 1, { { X86_BP, 0, 1, 2 } } },
	{ &arch_i386, x86_call_target, ARCH_NONE, 1, { { X86_BP, 0, 1, 2 } } },
	{ &arch_arm64, a64_call_target, ARCH_NONE, 1, { { A64_FP, 0, 1, 2 } } },
	{ &arch_arm, a32_call_target, THUMB_FP, 5, {
		{ ARM_FP, -3, -1, 1 },		/* -mapcs-frame */
		{ ARM_FP, -1, 0, 1 },		/* gcc */
		{ ARM_FP, 0, 1, 2 },		/* clang */
		{ THUMB_FP, 0, 1, 2 },		/* clang */
		{ ARM_FP, 0, ARCH_IN_LR, 1 },	/* gcc */
	} },
	{ &arch_riscv64, riscv_call_target, ARCH_NONE, 2, {
		{ RISCV_S0, -2, -1, 0 },
		{ RISCV_S0, -1, ARCH_IN_LR, 0 },
	} },
	/* Its frame pointer is at the bottom of a frame, and says nothing of the size. */
	{ &arch_mips, mips_call_target, MIPS16_S1 },
};
/* clang-format on */

const struct arch_convention *arch_convention(const struct arch_abi *abi)
{
	const struct arch_convention *convention = conventions;

	while (convention->abi != abi)
		convention++;
	return convention;
}
