/* SPDX-License-Identifier: MIT */
/*
 * Measures the CPU time of a loop whose rounds take a millisecond or two. A guest's clock runs on
 * while QEMU waits for a processor, and no samples come then. So a round counts for at most
 * ROUND_MAX_NS, and the number of samples hardly depends on the machine's load.
 */
#pragma once

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ROUND_MAX_NS 4000000

#ifndef SYS_clock_gettime64
#define SYS_clock_gettime64 SYS_clock_gettime
#endif

/* Call it after each round. Returns the thread's milliseconds so far. */
static inline long burnt_ms(void)
{
	static __thread long long before, burnt;
	struct {
		long long seconds, nanoseconds;
	} now;
	long long round;

	/* Not through the vDSO, so that every sample lies in the program's own file. */
	syscall(SYS_clock_gettime64, CLOCK_THREAD_CPUTIME_ID, &now);
	round = now.seconds * 1000000000 + now.nanoseconds - before;
	before += round;
	burnt += round < ROUND_MAX_NS ? round : ROUND_MAX_NS;
	return (long)(burnt / 1000000);
}
