/* SPDX-License-Identifier: MIT */
/*
 * The arguments of a USDT probe, in the form that events and recordings have: SIZE@PLACE for each,
 * with '+' between. SIZE is in bytes, and negative for a signed value. PLACE is a register by
 * perf's name for it, a number, or "mem" for what is not in an integer register and so cannot be
 * sampled.
 */
#pragma once

#include "arch/arch.h"
#include "core/lib/buf.h"

/* Of the whole text. */
#define PROBE_ARGUMENTS_MAX 256
/* In a recording, the NOTE_FILE that has them, with the event's index after it. */
#define PROBE_ARGUMENTS_FILE "arguments/"

struct probe_argument {
	int size;
	int bit; /* of its register, or ARCH_NONE */
	bool is_constant;
	u64 value;
};

/* Adds that form of what a note says in the words of @abi's assembler. */
void probe_arguments_from_note(struct buf *text, const char *operands, const struct arch_abi *abi);
/* Takes the next one. Returns false, and leaves @cursor, at the end or at a mistake. */
bool probe_argument_next(const char **cursor, const struct arch_abi *abi,
			 struct probe_argument *argument);
