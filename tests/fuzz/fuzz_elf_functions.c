// SPDX-License-Identifier: MIT
/* The symbols of a program, which any user may have written, as 'mote top' reads them. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drivers/top/elf_functions.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct elf_functions functions;
	int fd = memfd_create("program", 0);

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	for (functions.nr = 0; functions.nr < ELF_OFFSETS_MAX; functions.nr++)
		functions.offsets[functions.nr] = functions.nr * 3ull;
	elf_functions_find(&functions, fd);
	for (u32 i = 0; i < functions.nr; i++)
		if (functions.names[i] >= functions.text_used ||
		    strlen(functions.text + functions.names[i]) >= FUNCTION_NAME_SIZE)
			abort();
	close(fd);
	return 0;
}
