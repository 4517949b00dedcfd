/*
 * A process with COUNT executable mappings of its own file, which then forks FORKS children that
 * each map one more, and burns MS of CPU time. It prints a line once all is mapped.
 *
 * usage: many_maps COUNT FORKS MS
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sum;

static void map_one(int fd)
{
	if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		exit(1);
}

__attribute__((noinline)) static void burn(long ms)
{
	clock_t until = clock() + ms * (CLOCKS_PER_SEC / 1000);

	while (clock() < until)
		for (int i = 0; i < 1000000; i++)
			sum += i;
}

int main(int argc, char **argv)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	if (argc != 4 || fd < 0)
		return 2;
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
		map_one(fd);
	puts("mapped");
	fflush(stdout);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		if (!fork()) {
			map_one(fd);
			_exit(0);
		}
		wait(NULL);
	}
	burn(strtol(argv[3], NULL, 10));
	return 0;
}
