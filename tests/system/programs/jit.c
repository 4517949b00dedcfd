// SPDX-License-Identifier: MIT
/* Runs a copy of a function in anonymous memory, and prints its pid and the copy's address. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ROOM 256

static void spin(void)
{
	for (volatile int i = 0; i < 200000000; i++)
		continue;
}

int main(void)
{
	char *code = mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (code == MAP_FAILED)
		return 1;
	memcpy(code, (void *)spin, ROOM);
	__builtin___clear_cache(code, code + ROOM);
	((void (*)(void))code)();
	printf("%d %lx\n", getpid(), (unsigned long)code);
	return 0;
}
