/* SPDX-License-Identifier: MIT */
/*
 * Scrubbing: of a sample's user stack and registers, keeps only the words that point into the
 * task's code or its stack. That is all an unwinder needs, it codes far smaller, and the keys and
 * text that lie on a stack stay on the device.
 */
#pragma once

#include "arch/arch.h"
#include "core/task/tasks.h"

/* A frame pointer may lead a little past the copy, and a red zone lies below the stack pointer. */
#define STACK_ABOVE (64 * KIB)
#define STACK_BELOW 256

#define SCRUB_REGIONS 1024

struct scrubber {
	bool keep_all; /* --call-graph dwarf,full */
	/* By some bits of an address: whether any address with those bits is kept. */
	bool regions[SCRUB_REGIONS];
	u64 registers[ARCH_MAX_REGISTERS];
	u64 stack[RECORD_MAX / sizeof(u64)];
};

/*
 * Points @sample at scrubbed copies, which last until the next call. Even with keep_all it cuts
 * off the stale bytes past the end of the stack. If the task's mappings are unknown, only its
 * pointers into the stack are kept. Scrubbing a sample twice changes nothing more.
 */
void scrub(struct scrubber *scrubber, struct tasks *tasks, struct record *sample);
