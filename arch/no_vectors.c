// SPDX-License-Identifier: MIT
#include "arch/arch.h"

/* NOLINTNEXTLINE(readability-non-const-parameter) */
bool arch_same_lines(size_t *nr, const void *a, const void *b)
{
	return false;
}
