// SPDX-License-Identifier: MIT
/* No fault: a job that takes a whole CPU, ever more memory and a scratch file, for 12 minutes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SECONDS	   (12 * 60)
#define ENTRY_SIZE 16384

static char *volatile entry;

static void think_until(time_t end)
{
	while (time(NULL) < end)
		for (volatile int i = 0; i < 20000; i++)
			continue;
}

int main(int argc, char **argv)
{
	FILE *scratch = argc == 2 ? fopen(argv[1], "w") : NULL;
	time_t start = time(NULL);

	if (!scratch)
		return 1;
	for (int second = 1; second <= SECONDS; second++) {
		think_until(start + second);
		entry = malloc(ENTRY_SIZE);
		memset(entry, 1, ENTRY_SIZE);
		fwrite(entry, ENTRY_SIZE, 1, scratch);
	}
	return fclose(scratch) || remove(argv[1]);
}
