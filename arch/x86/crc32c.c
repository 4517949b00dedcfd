// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <string.h>

#include "arch/arch.h"

#define ASKED 1

/* Asked once, since cpuid traps in a virtual machine. Threads that race store the same answer. */
static bool has_sse42(void)
{
	static _Atomic unsigned int features;
	unsigned int eax, ebx, ecx, edx;

	if (!features) {
		__cpuid(1, eax, ebx, ecx, edx);
		features = (ecx & bit_SSE4_2) | ASKED;
	}
	return features & bit_SSE4_2;
}

bool arch_crc32c(uint32_t *state, const void *data, size_t size)
{
	const uint8_t *at = data;
	unsigned long crc = *state, word;

	if (!has_sse42())
		return false;
	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		__asm__("crc32 %1, %0" : "+r"(crc) : "r"(word));
	}
	for (; size; size--, at++)
		__asm__("crc32b %1, %k0" : "+r"(crc) : "q"(*at));
	*state = crc;
	return true;
}
