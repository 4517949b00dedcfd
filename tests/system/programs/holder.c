/*
 * A process whose vitals are known. It takes the name NAME, and at each SIGUSR1 it
 *
 *	- makes MIB more of anonymous memory resident,
 *	- opens ten descriptors, and starts a thread,
 *	- writes 1 MiB to FILE and reads it back, past the page cache,
 *	- burns 100 ms, and reaps a child that has done the same,
 *
 * and then prints how many such rounds it has done, starting with 0.
 *
 * usage: holder NAME MIB FILE
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tests/system/programs/burn.h"

#define MIB (1 << 20)

static void *rest(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

static void burn(void)
{
	for (long until = burnt_ms() + 100; burnt_ms() < until;)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void one_round(size_t size, const char *path)
{
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = open(path, O_RDWR | O_CREAT | O_DIRECT, 0600);
	pthread_t thread;

	if (memory == MAP_FAILED || fd < 0)
		err(1, "%s", path);
	memset(memory, 1, size);
	if (pwrite(fd, memory, MIB, 0) != MIB || pread(fd, memory, MIB, 0) != MIB)
		err(1, "%s", path);
	for (int i = 1; i < 10; i++)
		if (dup(fd) < 0)
			err(1, "dup");
	if (pthread_create(&thread, NULL, rest, NULL))
		errx(1, "cannot start a thread");
	burn();
	if (!fork()) {
		burn();
		_exit(0);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	sigset_t signals;
	int number;

	if (argc != 4)
		errx(2, "usage: holder NAME MIB FILE");
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	prctl(PR_SET_NAME, argv[1]);
	for (int round = 0;; round++) {
		dprintf(STDOUT_FILENO, "%d\n", round);
		sigwait(&signals, &number);
		one_round(strtoul(argv[2], NULL, 10) * MIB, argv[3]);
	}
}
