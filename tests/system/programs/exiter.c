// SPDX-License-Identifier: MIT
/* exiter STATUS MS THREADS: starts threads with a name of their own, sleeps, and exits. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_barrier_t named;

static void *work(void *unused)
{
	prctl(PR_SET_NAME, "worker");
	pthread_barrier_wait(&named);
	for (;;)
		pause();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 4)
		return 2;
	pthread_barrier_init(&named, NULL, atoi(argv[3]) + 1);
	for (int i = atoi(argv[3]); i; i--)
		pthread_create(&thread, NULL, work, NULL);
	pthread_barrier_wait(&named);
	usleep(atoi(argv[2]) * 1000);
	return atoi(argv[1]);
}
