// SPDX-License-Identifier: MIT
/*
 * A leak in the kernel's slab. It guards each query of its meters with a timer, which it disarms
 * but never deletes. Its own memory and descriptors do not grow: posix_timers_cache does.
 */
#include <err.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#define METERS 32

static void query_meter(void)
{
	const struct itimerspec deadline = { .it_value.tv_sec = 60 }, never = { 0 };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM };
	timer_t timer;

	if (timer_create(CLOCK_MONOTONIC, &event, &timer))
		err(1, "timer_create");
	timer_settime(timer, 0, &deadline, NULL);
	timer_settime(timer, 0, &never, NULL);
}

int main(void)
{
	for (;; sleep(10))
		for (int meter = 0; meter < METERS; meter++)
			query_meter();
}
