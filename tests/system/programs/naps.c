/*
 * A task whose schedule is known: COUNT times it burns RUN_MS of CPU time, then sleeps SLEEP_MS.
 * It prints the microseconds of CPU time that it took in all.
 *
 * usage: naps COUNT RUN_MS SLEEP_MS
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		long until = cpu_us() + strtol(argv[2], NULL, 10) * 1000;
		long ms = strtol(argv[3], NULL, 10);

		while (cpu_us() < until)
			continue;
		nanosleep(&(struct timespec){ ms / 1000, ms % 1000 * 1000000 }, NULL);
	}
	printf("%ld\n", cpu_us());
	return 0;
}
