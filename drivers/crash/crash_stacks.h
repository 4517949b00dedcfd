/* SPDX-License-Identifier: MIT */
/*
 * Where a crashed task's frames lie. A handler on an alternate signal stack has its callers on a
 * second one. The report joins that to the top of the first, and so the host sees a single stack.
 */
#pragma once

#include "arch/core_dumps.h"
#include "core/crash/crash.h"

#define CRASH_STACKS 2

struct crash_stack_part {
	u64 sp;
	u64 start, end; /* of the mapping in which or below which sp is, or of the signal stack */
	u32 base;	/* the distance from the task's stack pointer at which it is reported */
	u32 size;	/* how much is looked at; 0 if there is no such stack */
};

/* Fills CRASH_STACKS zeroed @parts. @memory is the task's /proc/TID/mem. */
void crash_stacks_find(struct crash_stack_part *parts, const struct arch_dump *arch,
		       const struct crash_head *head, int memory);
