/* SPDX-License-Identifier: MIT */
/* For the device: where a core dump has a task's registers. */
#pragma once

#include "arch/arch.h"
#include "arch/calls.h"

struct arch_dump {
	const struct arch_abi *abi;
	/* By bit: the word of pr_reg, or ARCH_NONE. NULL if they are in the bits' order. */
	const int8_t *words;
	call_target_fn *call_target;
	/* In a signal's ucontext, in words from ss_sp: ss_size, and the interrupted stack pointer.
	 */
	uint8_t stack_size_word, saved_sp_word;
	bool code_before_errno; /* in a siginfo */
};

/* Those of the family that this program was built for. The last has no abi. */
extern const struct arch_dump arch_dumps[];
