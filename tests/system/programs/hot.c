/*
 * A program whose profile is known: nearly all of its time is spent in
 *
 *	main > hot_outer > hot_middle > hot_leaf
 *
 * usage: hot [-t THREADS] [-c CHILDREN] [MS]
 *
 * Each task burns MS milliseconds of CPU time as burn.h counts them (default 300; 0 for ever).
 * Further threads are named hot-thread and start in hot_thread(); children are named hot-child.
 */
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/system/programs/burn.h"

#define ROUNDS	    500000
#define MAX_THREADS 4096

/* Exported and never inlined, so that the compiler keeps the name and the frame. */
#define FRAME(declaration) \
	declaration;       \
	__attribute__((noinline)) declaration

static long burn_ms = 300;
static volatile unsigned int result;

/*
 * The call gives it a whole frame on every architecture. It comes after the loop because riscv
 * takes the first caller from the link register, which a call overwrites.
 */
FRAME(long hot_leaf(void))
{
	volatile unsigned int seed = result;
	unsigned int x = seed;

	for (int i = 0; i < ROUNDS; i++)
		x = (x ^ x >> 7) * 2654435761u + 1;
	result = x;
	return burnt_ms();
}

FRAME(long hot_middle(void))
{
	long spent = hot_leaf();

	/* Not a tail call. */
	result++;
	return spent;
}

FRAME(void hot_outer(void))
{
	while (hot_middle() < burn_ms || !burn_ms)
		continue;
}

FRAME(void *hot_thread(void *unused))
{
	prctl(PR_SET_NAME, "hot-thread");
	hot_outer();
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_t threads[MAX_THREADS];
	long nr_threads = 0, nr_children = 0;
	int option;

	while ((option = getopt(argc, argv, "t:c:")) != -1) {
		if (option == 't')
			nr_threads = strtol(optarg, NULL, 10);
		else if (option == 'c')
			nr_children = strtol(optarg, NULL, 10);
		else
			return 2;
	}
	if (optind < argc)
		burn_ms = strtol(argv[optind], NULL, 10);
	if (nr_threads > MAX_THREADS)
		errx(2, "at most %d threads", MAX_THREADS);

	for (long i = 0; i < nr_children; i++) {
		if (!fork()) {
			prctl(PR_SET_NAME, "hot-child");
			hot_outer();
			return 0;
		}
	}
	for (long i = 0; i < nr_threads; i++)
		if (pthread_create(&threads[i], NULL, hot_thread, NULL))
			errx(1, "cannot start thread %ld", i);

	hot_outer();

	for (long i = 0; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	while (wait(NULL) > 0)
		continue;
	return 0;
}
