// SPDX-License-Identifier: MIT
#include "os/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/message.h"

/* Of <linux/futex.h>. A semaphore would spin before each sleep, and no wake-up comes that soon. */
#define FUTEX_WAIT_PRIVATE 128
#define FUTEX_WAKE_PRIVATE 129

/* A full pipe is as good as one more byte in it. Out of memory, a write may fail for a while. */
static void signal_done(struct worker *worker)
{
	while (write(worker->done_pipe[1], "", 1) < 0 && errno != EAGAIN)
		continue;
}

static void forget_done(struct worker *worker)
{
	char bytes[64];

	while (read(worker_fd(worker), bytes, sizeof(bytes)) == sizeof(bytes))
		continue;
}

static bool await_done(struct worker *worker, int milliseconds)
{
	return poll(&(struct pollfd){ worker_fd(worker), POLLIN, 0 }, 1, milliseconds) != 0;
}

static void *run(void *context)
{
	struct worker *worker = context;

	worker->tid = (int)syscall(SYS_gettid);
	signal_done(worker);
	for (;;) {
		u32 asked = worker->asked;

		if (asked == worker->done) {
			syscall(SYS_futex, &worker->asked, FUTEX_WAIT_PRIVATE, asked, NULL);
			continue;
		}
		worker->work(worker);
		worker->done = asked;
		signal_done(worker);
	}
	return NULL;
}

int worker_start(struct worker *worker, void (*work)(struct worker *worker))
{
	sigset_t all, before;
	pthread_t thread;
	int error;

	worker->work = work;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pipe2(worker->done_pipe, O_CLOEXEC | O_NONBLOCK))
		error = errno;
	else
		error = pthread_create(&thread, NULL, run, worker);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (error)
		return fail(error, "cannot start a thread: %m");
	while (!worker->tid)
		await_done(worker, -1);
	return worker->tid;
}

void worker_wake(struct worker *worker)
{
	worker->asked++;
	syscall(SYS_futex, &worker->asked, FUTEX_WAKE_PRIVATE, 1);
}

bool worker_is_idle(struct worker *worker)
{
	forget_done(worker);
	return worker->done == worker->asked;
}

bool worker_wait(struct worker *worker, int milliseconds)
{
	while (!worker_is_idle(worker))
		if (!await_done(worker, milliseconds))
			return worker_is_idle(worker);
	return true;
}

void worker_nap(struct worker *worker, int milliseconds)
{
	await_done(worker, milliseconds);
	forget_done(worker);
}
