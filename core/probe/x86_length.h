/* SPDX-License-Identifier: MIT */
/* The lengths of x86 instructions, from which follows where each starts. */
#pragma once

#include "core/lib/types.h"

#define X86_LENGTH_MAX 15
/* What is read at most, of which the part past the code's end may be zeros. */
#define X86_WINDOW 32

/* The length of the instruction that @code starts with, or 0 if it is not known. */
unsigned int x86_length(const u8 code[X86_WINDOW], bool is_64_bit);
