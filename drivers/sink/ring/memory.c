/* SPDX-License-Identifier: MIT */
/* A region of RAM that the kernel was told to leave alone, mapped through /dev/mem. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/sysfs/reserved_ram.h"
#include "drivers/sink/ring/ring.h"

/* An uncached mapping is device memory on arm64, where memcpy()'s unaligned accesses fault. */
static int copy_bytes(volatile u8 *to, const volatile u8 *from, size_t size)
{
	while (size--)
		*to++ = *from++;
	return 0;
}

static int memory_read(const struct medium *medium, u64 offset, void *bytes, size_t size)
{
	return copy_bytes(bytes, (u8 *)medium->memory + offset, size);
}

static int memory_write(const struct medium *medium, u64 offset, const void *bytes, size_t size)
{
	return copy_bytes((u8 *)medium->memory + offset, bytes, size);
}

int memory_setup(struct medium *medium, int flags, u64 size)
{
	int protection = PROT_READ | (flags & O_RDWR ? PROT_WRITE : 0);
	u64 first, last;
	void *memory;

	if (!parse_number(medium->name + strlen(MEMORY_PREFIX), &first) || !size ||
	    (first | size) % getpagesize() || size > SIZE_MAX || first + size < size)
		return misuse("'%s' needs an address and a --size, both in whole pages\n"
			      "for example " MEMORY_PREFIX "0x10000000 --size 1M",
			      medium->name);
	last = first + size - 1;
	if (!ram_is_reserved(first, last))
		return fail(EPERM,
			    "neither /proc/iomem nor the device tree has %llx-%llx as reserved\n"
			    "reserve it with memmap=SIZE$ADDRESS or a no-map reserved-memory node",
			    first, last);

	memory = mmap(NULL, size, protection, MAP_SHARED, medium->fd, (off_t)first);
	if (memory == MAP_FAILED)
		return fail(errno, "cannot map '%s': %m", medium->name);
	medium->memory = memory;
	medium->size = size;
	medium->write_unit = 1;
	medium->read = memory_read;
	medium->write = memory_write;
	medium->sync = NULL;
	return 0;
}
