/* SPDX-License-Identifier: MIT */
/* Comparing copies of a stack, in lines of ARCH_LINE_SIZE bytes. musl's memcmp() goes by the byte.
 */
#pragma once

#include "arch/arch.h"
#include "core/lib/types.h"

/* How many of the first @nr lines are equal in @a and @b, which are aligned to 4. */
size_t same_lines(const void *a, const void *b, size_t nr);
size_t same_lines_portable(const void *a, const void *b, size_t nr);
