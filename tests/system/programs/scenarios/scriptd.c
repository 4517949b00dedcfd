// SPDX-License-Identifier: MIT
/* No fault: a heap that gathers garbage for about 20 minutes, until its collector runs. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE	   4096
#define HEAP_PAGES 4096
#define LIVE_PAGES 512

int main(void)
{
	char *heap = mmap(NULL, HEAP_PAGES * PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t used = 0;

	for (;; sleep(5)) {
		for (int pages = random() % 32; pages && used < HEAP_PAGES; pages--)
			heap[used++ * PAGE] = 1;
		if (used == HEAP_PAGES) {
			used = LIVE_PAGES + random() % LIVE_PAGES;
			madvise(heap + used * PAGE, (HEAP_PAGES - used) * PAGE, MADV_DONTNEED);
		}
	}
}
