// SPDX-License-Identifier: MIT
/* usage: sleepers THREADS. They all sleep until a signal ends the process. */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *sleep_for_ever(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
		if (pthread_create(&thread, NULL, sleep_for_ever, NULL))
			errx(1, "cannot start a thread");
	sleep_for_ever(NULL);
	return 0;
}
