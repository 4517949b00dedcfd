/* SPDX-License-Identifier: MIT */
/*
 * Signal frames, for the host's unwinder. A handler returns to a few instructions that call
 * sigreturn. They seldom have unwind tables, so they are known by their bytes.
 */
#pragma once

#include "arch/arch.h"

struct arch_signal_frame {
	const struct arch_abi *abi;
	const char *code;
	uint8_t code_size;
	uint16_t offset; /* of the saved registers, from the stack pointer at that code */
	/*
	 * By bit: the word in which it is saved, or ARCH_NONE. NULL if they are in the bits' order.
	 */
	const int8_t *words;
};

/*
 * The frame that @code, of which @size bytes can be read, returns from; NULL if it is other code.
 */
const struct arch_signal_frame *arch_signal_frame(const struct arch_abi *abi, const void *code,
						  size_t size);
