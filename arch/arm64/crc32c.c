// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/auxv.h>

#include "arch/arch.h"

#define HWCAP_CRC32_BIT 7

/* The instructions are optional in Armv8.0, so only these lines may use them. */
#define WITH_CRC ".arch_extension crc\n"

bool arch_crc32c(uint32_t *state, const void *data, size_t size)
{
	const uint8_t *at = data;
	uint32_t crc = *state;
	uint64_t word;

	if (!(getauxval(AT_HWCAP) >> HWCAP_CRC32_BIT & 1))
		return false;
	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		__asm__(WITH_CRC "crc32cx %w0, %w0, %x1" : "+r"(crc) : "r"(word));
	}
	for (; size; size--, at++)
		__asm__(WITH_CRC "crc32cb %w0, %w0, %w1" : "+r"(crc) : "r"(*at));
	*state = crc;
	return true;
}
