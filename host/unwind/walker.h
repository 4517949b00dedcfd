/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: the registers in one frame of a task, over the sampled copy of its stack.
 */
#pragma once

#include "arch/arch.h"
#include "core/record/record.h"
#include "host/symbols/space.h"

struct walker {
	const struct arch_abi *abi;
	const struct space *space;
	u64 code_mask;
	u64 registers[ARCH_MAX_REGISTERS]; /* by bit; 0 if unknown */
	/* The ip is no return address: a sample or a signal came just before that instruction. */
	bool interrupted;
	bool outermost;

	struct bytes stack;
	u64 stack_address;
	bool stack_was_cut; /* the task's stack goes on past the copy */
	bool left_stack;    /* a signal's frame has led to another one */
	/* Why the last read failed. */
	enum stack_end failure;
};

/* One that is interrupted, and has neither registers nor a stack yet. */
struct walker walker_new(const struct arch_abi *abi, const struct space *space);
/* Starts at the sampled frame. Returns false if @record lacks its ip or its stack pointer. */
bool walker_start(struct walker *walker, const struct record *record);
/* A copy of @walker that has returned to @address, with its other registers as they are. */
struct walker walker_returned(const struct walker *walker, u64 address);
/* Whether @address may be a place in the task's stack, at or above @least. */
bool walker_is_in_stack(const struct walker *walker, u64 address, u64 least);
/* Reads a word of the stack. */
bool walker_read(struct walker *walker, u64 address, u64 *word);
/* The bit of a register that DWARF numbers so, or ARCH_NONE. */
int walker_bit(const struct arch_abi *abi, u64 number);

static inline u64 walker_ip(const struct walker *walker)
{
	return walker->registers[walker->abi->ip] & walker->code_mask;
}

static inline u64 walker_sp(const struct walker *walker)
{
	return walker->registers[walker->abi->sp];
}

/* Cuts @value to the task's word size. */
static inline u64 walker_word(const struct walker *walker, u64 value)
{
	return walker->abi->word_size == sizeof(u32) ? (u32)value : value;
}
