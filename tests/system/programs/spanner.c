// SPDX-License-Identifier: MIT
/*
 * Writes spans as its words say, in order:
 *
 *   span N    N spans "short", with no pause      slow MS   one span "frame" that sleeps
 *   begin     a span "frame" that never ends      threads N N threads, each with 5 nested pairs
 *   fork      goes on in a child too              listen    waits until a recorder listens
 *   touch F   makes a file                        await F   waits for one
 *   alone     waits until no recorder listens     nofile    lowers RLIMIT_FSIZE to 0
 *   garble    fills its ring with noise           exec      goes on in a new image
 */
#include <mote_spans.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define MILLISECOND 1000

static void *work(void *barrier)
{
	prctl(PR_SET_NAME, "worker");
	pthread_barrier_wait(barrier);
	for (int i = 0; i < 5; i++) {
		MOTE_SPAN("outer");
		MOTE_SPAN("inner");

		mote_counter("round", i - 1);
		usleep(MILLISECOND);
	}
	return NULL;
}

static void run_threads(long count)
{
	pthread_barrier_t barrier;
	pthread_t threads[16];

	pthread_barrier_init(&barrier, NULL, count);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, work, &barrier);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* Prints the monotonic times just outside of it. */
static void slow_span(long milliseconds)
{
	struct timespec before, after;

	clock_gettime(CLOCK_MONOTONIC, &before);
	mote_span_begin("frame");
	usleep(milliseconds * MILLISECOND);
	mote_span_end();
	clock_gettime(CLOCK_MONOTONIC, &after);
	printf("%lld%09ld %lld%09ld\n", (long long)before.tv_sec, before.tv_nsec,
	       (long long)after.tv_sec, after.tv_nsec);
}

/* Noise, with sequence numbers that are right for half of the lines. */
static void garble(void)
{
	struct mote_spans_ring *ring = mote_spans_own->ring;
	struct mote_spans_line *lines = (void *)(ring + 1);
	uint32_t head = ring->head;

	for (uint32_t i = head; i < head + MOTE_SPANS_LINES; i++) {
		struct mote_spans_line *line = &lines[i % MOTE_SPANS_LINES];

		for (size_t byte = 0; byte < sizeof(*line); byte++)
			((char *)line)[byte] = (char)random();
		line->kind = "BECNx"[i % 5];
		line->sequence = i % 2 ? i + 1 : i;
	}
	ring->nr_lines = -1;
	ring->head = head + MOTE_SPANS_LINES;
}

/* Returns how many of the words it has taken. */
static int obey(const char *word, const char *argument)
{
	long number = argument ? strtol(argument, NULL, 10) : 0;

	if (!strcmp(word, "span")) {
		errno = EDOM;
		for (long i = 0; i < number; i++) {
			MOTE_SPAN("short");
		}
		if (errno != EDOM)
			abort();
	} else if (!strcmp(word, "slow")) {
		slow_span(number);
	} else if (!strcmp(word, "threads")) {
		run_threads(number);
	} else if (!strcmp(word, "touch")) {
		close(creat(argument, 0644));
	} else if (!strcmp(word, "await")) {
		while (access(argument, F_OK))
			usleep(10 * MILLISECOND);
	} else {
		return 0;
	}
	return 2;
}

static int obey_alone(const char *word)
{
	if (!strcmp(word, "begin"))
		mote_span_begin("frame");
	else if (!strcmp(word, "fork"))
		fork();
	else if (!strcmp(word, "nofile"))
		setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 0, 0 });
	else if (!strcmp(word, "garble"))
		garble();
	while (!strcmp(word, "listen") && !mote_spans_wanted())
		usleep(10 * MILLISECOND);
	while (!strcmp(word, "alone") && mote_spans_wanted())
		mote_counter("waiting", usleep(MILLISECOND));
	return 1;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc;) {
		if (!strcmp(argv[i], "exec"))
			return execv("/proc/self/exe", argv + i);
		i += obey(argv[i], argv[i + 1]) ?: obey_alone(argv[i]);
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
