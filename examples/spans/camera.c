// SPDX-License-Identifier: MIT
/*
 * A pretend camera at 30 frames a second, with a span around each step. Every 50th frame is late,
 * because another thread holds the lock of the memory card.
 *
 *	cc -O2 -pthread -I include examples/spans/camera.c -o camera
 *	mote record --spans -o camera.ring ./camera 100
 *	mote-host report --spans camera.ring
 */
#include <mote_spans.h>
#include <semaphore.h>
#include <stdlib.h>

#define MILLISECOND 1000000L

static pthread_mutex_t card = PTHREAD_MUTEX_INITIALIZER;
static sem_t card_is_full, cleaning;

static void take(long milliseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = milliseconds * MILLISECOND }, NULL);
}

static void *delete_old_frames(void *unused)
{
	prctl(PR_SET_NAME, "cleaner");
	while (!sem_wait(&card_is_full)) {
		pthread_mutex_lock(&card);
		sem_post(&cleaning);
		take(120);
		pthread_mutex_unlock(&card);
	}
	return unused;
}

static void store(long frame)
{
	MOTE_SPAN("store");

	if (frame % 50 == 49) {
		sem_post(&card_is_full);
		sem_wait(&cleaning);
	}
	pthread_mutex_lock(&card);
	take(2);
	pthread_mutex_unlock(&card);
	mote_counter("frames stored", frame + 1);
}

static void handle(long frame)
{
	MOTE_SPAN("frame");

	mote_span_begin("encode");
	take(8);
	mote_span_end();
	store(frame);
}

/* The argument is the number of frames. Without one it runs until it is stopped. */
int main(int argc, char **argv)
{
	long frames = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
	pthread_t cleaner;

	sem_init(&card_is_full, 0, 0);
	sem_init(&cleaning, 0, 0);
	if (pthread_create(&cleaner, NULL, delete_old_frames, NULL))
		return 1;
	for (long frame = 0; frame != frames; frame++) {
		handle(frame);
		take(23);
	}
	return 0;
}
