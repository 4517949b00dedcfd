// SPDX-License-Identifier: MIT
/*
 * Burns MS of CPU time below main > outer > middle > leaf, while a secret stands in the place of
 * middle's return address. On Arm it is in the link register too.
 *
 * usage: false_caller MS
 */
#include <stdlib.h>
#include <string.h>

#include "tests/system/programs/burn.h"

#define FRAME static __attribute__((noinline, used))

#if defined(__aarch64__)
#define LR "x30"
#elif defined(__arm__)
#define LR "lr"
#endif

static unsigned long secret;

FRAME void leaf(long ms)
{
	while (burnt_ms() < ms) {
#ifdef LR
		unsigned long left = 200000;

		__asm__ volatile("mov " LR ", %1; 1: subs %0, %0, #1; bne 1b"
				 : "+&r"(left)
				 : "r"(secret)
				 : LR, "cc");
#else
		for (volatile int i = 0; i < 200000; i++)
			continue;
#endif
	}
}

FRAME void middle(long ms)
{
	const unsigned long caller = (unsigned long)__builtin_return_address(0);
	volatile unsigned long *frame = __builtin_frame_address(0);
	/* It is saved next to where the frame pointer points. */
	volatile unsigned long *saved = frame[1] == caller ? frame + 1 : frame - 1;

	if (*saved != caller)
		abort();
	*saved = secret;
	leaf(ms);
	*saved = caller;
	__asm__ volatile("" : : : "memory");
}

FRAME void outer(long ms)
{
	middle(ms);
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	memcpy(&secret, "ADGJMPSV", sizeof(secret));
	outer(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
	return 0;
}
