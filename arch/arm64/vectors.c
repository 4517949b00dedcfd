// SPDX-License-Identifier: MIT
#include "arch/arch.h"

typedef uint64_t quarter_line __attribute__((vector_size(ARCH_LINE_SIZE / 4), aligned(1)));

/* Linux's arm64 ABI has these registers on every processor. */
bool arch_same_lines(size_t *nr, const void *a, const void *b)
{
	const quarter_line *left = a, *right = b;
	size_t same = 0;

	for (; same < *nr; same++, left += 4, right += 4) {
		quarter_line differences = (left[0] ^ right[0]) | (left[1] ^ right[1]) |
					   (left[2] ^ right[2]) | (left[3] ^ right[3]);

		if (differences[0] | differences[1])
			break;
	}
	*nr = same;
	return true;
}
