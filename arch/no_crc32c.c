// SPDX-License-Identifier: MIT
#include "arch/arch.h"

/* NOLINTNEXTLINE(readability-non-const-parameter) */
bool arch_crc32c(uint32_t *state, const void *data, size_t size)
{
	return false;
}
