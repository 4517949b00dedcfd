// SPDX-License-Identifier: MIT
/*
 * Samples itself with deferred user chains, below main > defer_outer > defer_leaf, and writes the
 * attr and the records as perf does to a pipe.
 */
#include <stdio.h>
#include <sys/mman.h>

#include "core/record/abi.h"
#include "tests/system/programs/burn.h"

#define PAGE	    4096
#define BUFFER	    (64 * PAGE)
#define DATA_HEAD   1024
#define HEADER_ATTR 64

#define FRAME static __attribute__((noinline, used))

static struct perf_event_attr attr = {
	.type = PERF_TYPE_SOFTWARE,
	.size = sizeof(attr),
	.sample_period = 1000000,
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
};

FRAME void defer_leaf(void)
{
	while (burnt_ms() < 200)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

FRAME void defer_outer(void)
{
	defer_leaf();
	__asm__ volatile("" ::: "memory");
}

int main(void)
{
	const struct perf_event_header header = { HEADER_ATTR, 0, sizeof(header) + sizeof(attr) };
	const u64 header_size = 16;
	char *buffer;
	long fd;

	attr.exclude_kernel = attr.sample_id_all = attr.mmap = true;
	attr.defer_callchain = attr.defer_output = true;
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	if (fd < 0)
		return 1;
	buffer = mmap(NULL, PAGE + BUFFER, PROT_READ | PROT_WRITE, MAP_SHARED, (int)fd, 0);
	/* Changing the rights of its code makes the kernel report the mappings. */
	for (size_t page = (size_t)main & -PAGE, i = 0; i < 2; i++)
		if (buffer == MAP_FAILED ||
		    mprotect((void *)page, PAGE, PROT_READ | PROT_EXEC | (i ? 0 : PROT_WRITE)))
			return 1;
	defer_outer();
	fputs("PERFILE2", stdout);
	fwrite(&header_size, sizeof(header_size), 1, stdout);
	fwrite(&header, sizeof(header), 1, stdout);
	fwrite(&attr, sizeof(attr), 1, stdout);
	fwrite(buffer + PAGE, *(volatile u64 *)(buffer + DATA_HEAD), 1, stdout);
	return 0;
}
