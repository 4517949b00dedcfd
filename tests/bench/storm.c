/*
 * Makes system calls at a steady rate, and prints the rate that it reached.
 *
 * usage: storm CALLS [PER_SECOND]        without a rate, as fast as it can
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Calls between looks at the clock. */
#define BURST 64

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	double start = now(), rate;
	long calls;

	if (argc < 2)
		errx(2, "usage: storm CALLS [PER_SECOND]");
	calls = strtol(argv[1], NULL, 10);
	rate = argc > 2 ? strtod(argv[2], NULL) : 0;

	for (long made = 0; made < calls; made++) {
		while (rate && made % BURST == 0 && now() < start + (double)made / rate)
			continue;
		syscall(SYS_getppid);
	}
	fprintf(stderr, "storm: %.0f a second\n", (double)calls / (now() - start));
	return 0;
}
