// SPDX-License-Identifier: MIT
/*
 * Works for a while, then dies: of a bad pointer, or by taking all the memory it can get.
 *
 * usage: crash segv|oom
 */
#include <stdlib.h>
#include <string.h>

#include "tests/system/programs/burn.h"

static char *volatile pointer;

void last_work(void);

__attribute__((noinline)) void last_work(void)
{
	while (burnt_ms() < 100)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

int main(int argc, char **argv)
{
	last_work();
	for (;;) {
		if (argc > 1 && !strcmp(argv[1], "oom"))
			pointer = malloc(4000);
		*pointer = 1;
	}
}
