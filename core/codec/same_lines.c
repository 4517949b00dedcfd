// SPDX-License-Identifier: MIT
#include "core/codec/same_lines.h"

#include "core/lib/byte_order.h"

size_t same_lines_portable(const void *a, const void *b, size_t nr)
{
	const u8 *left = __builtin_assume_aligned(a, 4), *right = __builtin_assume_aligned(b, 4);
	size_t same = 0;

	for (; same < nr; same++, left += ARCH_LINE_SIZE, right += ARCH_LINE_SIZE) {
		unsigned long differences = 0;

#pragma GCC unroll 16
		for (size_t at = 0; at < ARCH_LINE_SIZE; at += sizeof(long))
			differences |= load_bytes(left + at, sizeof(long)) ^
				       load_bytes(right + at, sizeof(long));
		if (differences)
			break;
	}
	return same;
}

size_t same_lines(const void *a, const void *b, size_t nr)
{
	return arch_same_lines(&nr, a, b) ? nr : same_lines_portable(a, b, nr);
}
