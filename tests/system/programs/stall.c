// SPDX-License-Identifier: MIT
/*
 * A periodic task, "control", that wakes every 10 ms for SECONDS. Two thirds of the way through,
 * a task of higher priority, "culprit", holds its CPU for 50 ms.
 *
 * usage: stall SECONDS
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define PERIOD_MS 10
#define STALL_MS  50

static long seconds;

static void become(const char *name, int priority)
{
	cpu_set_t first = { 0 };

	CPU_SET(0, &first);
	prctl(PR_SET_NAME, name);
	if (sched_setaffinity(0, sizeof(first), &first) ||
	    pthread_setschedparam(pthread_self(), SCHED_FIFO, &(struct sched_param){ priority }))
		errx(1, "cannot run %s in real time", name);
}

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void hold_the_cpu(void);

/* The other task is due half a period later, on average. */
__attribute__((noinline)) void hold_the_cpu(void)
{
	for (long end = now_ms() + STALL_MS + PERIOD_MS / 2; now_ms() < end;)
		for (volatile int i = 0; i < 10000; i++)
			continue;
}

static void *culprit(void *unused)
{
	become("culprit", 20);
	sleep(seconds * 2 / 3);
	hold_the_cpu();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: stall SECONDS");
	seconds = strtol(argv[1], NULL, 10);
	pthread_create(&thread, NULL, culprit, NULL);
	become("control", 10);
	for (long end = now_ms() + seconds * 1000; now_ms() < end;)
		usleep(PERIOD_MS * 1000);
	return 0;
}
