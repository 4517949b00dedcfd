/* SPDX-License-Identifier: MIT */
/* What a call looks like, by which a return address is told from other pointers to code. */
#pragma once

#include <stdint.h>

/* As the target of a call through a register or through memory. */
#define ARCH_ANY_TARGET 1

/*
 * Where the call that would return to @address goes, or 0 if there is no such call. @code is the 8
 * bytes before that place, the last of them at the top. MIPS code is in this processor's order.
 */
typedef uint64_t call_target_fn(uint64_t code, uint64_t address);

call_target_fn x86_call_target, a64_call_target, a32_call_target, riscv_call_target,
	mips_call_target;

/* The low @bits of @field, as a signed number. */
static inline int64_t arch_signed(uint64_t field, int bits)
{
	return (int64_t)(field << (64 - bits)) >> (64 - bits);
}
