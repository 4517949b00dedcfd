/* SPDX-License-Identifier: MIT */
/* Turns a sample into a stack: from its call chain, its copy of the user stack, or its ip alone. */
#pragma once

#include "arch/arch.h"
#include "host/symbols/kernel.h"

/* Where a sample was taken. */
struct scene {
	struct kernel *kernel;
	const struct space *space;
	const struct arch_abi *abi; /* the kernel's, or NULL if unknown: copies are then unused */
};

/*
 * The exact frames of @record, a sample whose event is set, with inlined ones. The stack is not
 * interned, and lasts until the next call.
 */
const struct stack *unwind_sample(const struct scene *scene, const struct record *record);
