// SPDX-License-Identifier: MIT
#include "drivers/kernel/mlock.h"

#include <link.h>
#include <stddef.h>
#include <sys/mman.h>

/* Linux 4.4 has it, and the C libraries of its time do not. */
#define LOCK_ON_FAULT 4

/* The linker's. It is where the first segment starts. */
extern const ElfW(Ehdr) __ehdr_start;

int mlock_program(void)
{
	const char *image = (const char *)&__ehdr_start;
	const ElfW(Phdr) *segment = (const void *)(image + __ehdr_start.e_phoff), *first = NULL;

	if (mlockall(MCL_CURRENT | MCL_FUTURE | LOCK_ON_FAULT))
		return -1;
	/*
	 * Segments are aligned for the largest page size, so unmapped pages may lie between them.
	 */
	for (unsigned int i = 0; i < __ehdr_start.e_phnum; i++, segment++) {
		if (segment->p_type != PT_LOAD)
			continue;
		first = first ?: segment;
		if (mlock(image + (segment->p_vaddr - first->p_vaddr), segment->p_filesz))
			return -1;
	}
	return 0;
}
