// SPDX-License-Identifier: MIT
/* Things to probe, and things that must not be. It prints whether its semaphore was raised. */
#define _SDT_HAS_SEMAPHORES	1
#define STAP_SDT_ARG_CONSTRAINT nr
#include <stdio.h>
#include <sys/sdt.h>

/* It tells two builds apart. */
#ifndef BUILD
#define BUILD 1
#endif

#define KEPT __attribute__((noinline, used))

__attribute__((section(".probes"))) volatile unsigned short demo_tick_semaphore;
int variable = BUILD;

KEPT int triple(int number);

int triple(int number)
{
	__asm__ volatile("" ::: "memory");
	return number * 3 + variable * 0x10000 - BUILD * 0x10000;
}

#ifdef __arm__
KEPT __attribute__((target("thumb"))) int in_thumb(int number)
{
	return number + 1;
}
#endif

#ifndef __mips__
/* An IFUNC that nothing calls, which a static program may have. */
__asm__(".globl picked; .type picked, %gnu_indirect_function; .set picked, main");
#endif

static inline __attribute__((always_inline)) void tick(int number, unsigned char small)
{
	if (demo_tick_semaphore)
		STAP_PROBE3(demo, tick, number, small, 42);
}

int main(int argc, char **argv)
{
	tick(-triple(argc + 4), argc + 199);
	tick(argc, argc);
	printf("semaphore %s\n", demo_tick_semaphore ? "raised" : "down");
	return 0;
}
