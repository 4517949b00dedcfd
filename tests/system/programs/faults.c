// SPDX-License-Identifier: MIT
/*
 * A program whose events are known: it touches PAGES fresh pages from BASE on, and writes to
 * 'watched' once for each.
 *
 * usage: faults [ROUNDS]
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define BASE  0x30000000
#define PAGES 500

volatile int watched;

int main(int argc, char **argv)
{
	long size = getpagesize();
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	volatile char *pages = mmap((void *)BASE, PAGES * size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	madvise((void *)pages, PAGES * size, MADV_NOHUGEPAGE);
	for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds--;) {
		for (int i = 0; i < PAGES; i++) {
			pages[i * size] = 1;
			watched = i;
		}
		madvise((void *)pages, PAGES * size, MADV_DONTNEED);
	}
	return 0;
}
