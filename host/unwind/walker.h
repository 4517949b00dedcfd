/* SPDX-License-Identifier: MIT */
/* For this folder alone: the registers in one frame of a task, over the sampled copy of its stack.
 */
#pragma once

#include "arch/arch.h"
#include "host/symbols/frame.h"
#include "core/record/record.h"

struct walker {
	const struct arch_abi *abi;
	u64 registers[ARCH_MAX_REGISTERS]; /* by bit; 0 if unknown */
	/* The ip is no return address: a sample or a signal came just before that instruction. */
	bool interrupted;
	bool outermost;

	struct bytes stack;
	u64 stack_address;
	bool stack_was_cut; /* the task's stack goes on past the copy */
	/* Why the last read failed. */
	enum stack_end failure;
};

/* Starts at the sampled frame. Returns false if @record lacks its ip or its stack pointer. */
bool walker_start(struct walker *walker, const struct arch_abi *kernel,
		  const struct record *record);
/* Reads a word of the stack. */
bool walker_read(struct walker *walker, u64 address, u64 *word);
/* The bit of a register that DWARF numbers so, or ARCH_NONE. */
int walker_bit(const struct arch_abi *abi, u64 number);

/* Cuts @value to the task's word size. */
static inline u64 walker_word(const struct walker *walker, u64 value)
{
	return walker->abi->word_size == sizeof(u32) ? (u32)value : value;
}
