/* SPDX-License-Identifier: MIT */
/*
 * Turns a sample into a stack: from its call chain, its branch records, its copy of the user stack,
 * or its ip alone.
 */
#pragma once

#include "arch/arch.h"
#include "host/symbols/kernel_frames.h"

/* Where a sample was taken. */
struct scene {
	struct kernel *kernel;
	const struct space *space;
	const struct arch_abi *abi; /* the kernel's, or NULL if unknown: copies are then unused */
	struct words deferred;	    /* the user chain that came after the sample, if one did */
};

/*
 * The exact frames of @record, a sample whose event is set, with inlined ones. The stack is not
 * interned, and lasts until the next call.
 */
const struct stack *unwind_sample(const struct scene *scene, const struct record *record);

/*
 * The same for a task of @abi with these @registers, by bit, and this @copy of its stack from the
 * stack pointer up. It may have stopped because it called an address that has no code.
 */
const struct stack *unwind_stopped(const struct space *space, const struct arch_abi *abi,
				   const u64 *registers, struct bytes copy, bool copy_was_cut);

/* Whether threads start in or near the function of @frame, so that a stack with it is whole. */
bool unwind_is_entry(const struct frame *frame);
