/*
 * Compares what arch/ does with the processor's own instructions to the plain code, at every size
 * and alignment. Prints which of them this processor has.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/block/crc32c.h"
#include "core/codec/same_lines.h"

#define NR_LINES 5
#define SIZE	 (NR_LINES * ARCH_LINE_SIZE)

static u64 words[2][SIZE / sizeof(u64) + 2];

static void check_checksums(const u8 *bytes)
{
	assert(crc32c("123456789", 9) == 0xe3069283);
	for (size_t start = 0; start < sizeof(u64); start++)
		for (size_t size = 0; size <= SIZE; size++)
			assert(crc32c(bytes + start, size) ==
			       ~crc32c_portable(~0u, bytes + start, size));
}

static void check_lines(const u8 *bytes, u8 *copy)
{
	memcpy(copy, bytes, SIZE);
	for (size_t at = 0; at <= SIZE; at++) {
		copy[at] ^= 1 << at % 8;
		for (size_t nr = 0; nr <= NR_LINES; nr++) {
			assert(same_lines(bytes, copy, nr) == min(nr, at / ARCH_LINE_SIZE));
			assert(same_lines_portable(bytes, copy, nr) ==
			       min(nr, at / ARCH_LINE_SIZE));
		}
		copy[at] ^= 1 << at % 8;
	}
}

int main(void)
{
	u8 *bytes = (u8 *)words[0], *copy = (u8 *)words[1];
	size_t nr = 0;
	u32 state = 0;

	for (size_t i = 0; i < sizeof(words[0]); i++)
		bytes[i] = rand();
	check_checksums(bytes);
	for (size_t start = 0; start < 2 * sizeof(u64); start += sizeof(u32))
		check_lines(bytes + start, copy + sizeof(u32));
	printf("%s%s", arch_crc32c(&state, bytes, 0) ? "crc " : "",
	       arch_same_lines(&nr, bytes, copy) ? "vectors" : "");
	return 0;
}
