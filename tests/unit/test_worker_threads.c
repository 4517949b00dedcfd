// SPDX-License-Identifier: MIT
/* A worker and its owner. What they share is plain data, so ThreadSanitizer checks the handover. */
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "os/worker.h"

#define FOR_EVER   (-1)
#define ROUNDS	   2000
#define MANY_WAKES 70000

struct job {
	struct worker worker; /* first, so that the two pointers are one */
	sem_t begun, may_end;
	unsigned int input, output, runs;
	int tid;
	sigset_t blocked;
};

static void compute(struct worker *worker)
{
	struct job *job = (struct job *)worker;

	job->output = 3 * job->input;
	job->runs++;
	job->tid = gettid();
	pthread_sigmask(SIG_SETMASK, NULL, &job->blocked);
}

static void compute_when_allowed(struct worker *worker)
{
	struct job *job = (struct job *)worker;

	sem_post(&job->begun);
	sem_wait(&job->may_end);
	compute(worker);
}

/* Each job is static, since a worker lives as long as the process. */
static int start(struct job *job, void (*work)(struct worker *worker))
{
	sem_init(&job->begun, 0, 0);
	sem_init(&job->may_end, 0, 0);
	return worker_start(&job->worker, work);
}

static bool is_readable(const struct job *job, int milliseconds)
{
	return poll(&(struct pollfd){ worker_fd(&job->worker), POLLIN, 0 }, 1, milliseconds) == 1;
}

static void has_a_thread_that_takes_no_signals(void **state)
{
	static struct job job;
	int tid = start(&job, compute);
	sigset_t mine;

	assert_true(worker_is_idle(&job.worker));
	assert_int_equal(job.runs, 0);
	worker_wake(&job.worker);
	assert_true(worker_wait(&job.worker, FOR_EVER));
	assert_int_equal(job.tid, tid);
	assert_int_not_equal(tid, gettid());
	pthread_sigmask(SIG_SETMASK, NULL, &mine);
	assert_true(sigismember(&job.blocked, SIGTERM));
	assert_false(sigismember(&mine, SIGTERM));
}

static void hands_its_data_back_when_idle(void **state)
{
	static struct job job;

	assert_true(start(&job, compute) > 0);
	for (unsigned int round = 1; round <= ROUNDS; round++) {
		job.input = round;
		worker_wake(&job.worker);
		/* As an event loop waits, and as one that ends does. */
		if (round % 2)
			while (!worker_is_idle(&job.worker))
				assert_true(is_readable(&job, FOR_EVER));
		else
			assert_true(worker_wait(&job.worker, FOR_EVER));
		assert_int_equal(job.output, 3 * round);
		assert_int_equal(job.runs, round);
	}
}

static void a_hung_function_does_not_hold_up_the_owner(void **state)
{
	static struct job job;

	assert_true(start(&job, compute_when_allowed) > 0);
	worker_wake(&job.worker);
	sem_wait(&job.begun);
	assert_false(worker_is_idle(&job.worker));
	assert_false(worker_wait(&job.worker, 1));
	assert_false(is_readable(&job, 0));

	sem_post(&job.may_end);
	assert_true(is_readable(&job, FOR_EVER));
	assert_true(worker_is_idle(&job.worker));
	assert_false(is_readable(&job, 0));
}

static void wakes_during_a_run_make_one_more(void **state)
{
	static struct job job;

	assert_true(start(&job, compute_when_allowed) > 0);
	worker_wake(&job.worker);
	sem_wait(&job.begun);
	for (int i = 0; i < MANY_WAKES; i++)
		worker_wake(&job.worker);
	sem_post(&job.may_end);

	sem_wait(&job.begun);
	assert_false(worker_is_idle(&job.worker));
	sem_post(&job.may_end);
	assert_true(worker_wait(&job.worker, FOR_EVER));
	assert_int_equal(job.runs, 2);
}

static void a_failed_start_leaves_signals_as_they_were(void **state)
{
	static struct job job;
	struct rlimit files;
	sigset_t mine;
	int result;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, files.rlim_max });
	result = start(&job, compute);
	setrlimit(RLIMIT_NOFILE, &files);
	assert_int_equal(result, -EMFILE);
	pthread_sigmask(SIG_SETMASK, NULL, &mine);
	assert_false(sigismember(&mine, SIGTERM));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(has_a_thread_that_takes_no_signals),
		cmocka_unit_test(hands_its_data_back_when_idle),
		cmocka_unit_test(a_hung_function_does_not_hold_up_the_owner),
		cmocka_unit_test(wakes_during_a_run_make_one_more),
		cmocka_unit_test(a_failed_start_leaves_signals_as_they_were),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
