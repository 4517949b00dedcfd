// SPDX-License-Identifier: MIT
#include <cpuid.h>

#include "arch/arch.h"

#define ASKED	     1
#define XCR0_SSE_AVX 6

/* The kernel must save the registers too. Threads that race store the same answer. */
static bool has_avx2(void)
{
	static _Atomic unsigned int features;
	unsigned int eax, ebx, ecx, edx, saved = 0;

	if (features)
		return features & bit_AVX2;
	__cpuid(1, eax, ebx, ecx, edx);
	if (ecx & bit_OSXSAVE)
		__asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
	if ((saved & XCR0_SSE_AVX) != XCR0_SSE_AVX ||
	    !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
		ebx = 0;
	features = (ebx & bit_AVX2) | ASKED;
	return ebx & bit_AVX2;
}

typedef long long half_line __attribute__((vector_size(ARCH_LINE_SIZE / 2), aligned(1)));

__attribute__((target("avx2"))) static size_t count_same(const half_line *a, const half_line *b,
							 size_t nr)
{
	size_t at = 0;

	for (; at < 2 * nr; at += 2) {
		half_line differences = (a[at] ^ b[at]) | (a[at + 1] ^ b[at + 1]);

		if (!__builtin_ia32_ptestz256(differences, differences))
			break;
	}
	return at / 2;
}

bool arch_same_lines(size_t *nr, const void *a, const void *b)
{
	if (!has_avx2())
		return false;
	*nr = count_same(a, b, *nr);
	return true;
}
