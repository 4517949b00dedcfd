// SPDX-License-Identifier: MIT
/* The ends of threads as kernels before 5.19 report them, in orders that are rare in a guest. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/lib/buf.h"
#include "drivers/kernel/taskstats.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"

/* A report is a thread's id and, for the last of a process, that one's. */
struct report {
	u32 tid, tgid;
};

int __wrap_taskstats_open(void);
int __wrap_taskstats_read(int fd, struct thread_exit *thread);
void __wrap_exit_tally_add(struct exit_tally *tally, const struct process_exit *end);

static struct loop loop;
static const struct report *next;
static struct buf *counted;

int __wrap_taskstats_open(void)
{
	return 0;
}

int __wrap_taskstats_read(int fd, struct thread_exit *thread)
{
	if (!next->tid)
		return -EAGAIN;
	*thread = (struct thread_exit){ .exit = { .pid = next->tid, .ppid = 1, .status = 4 },
					.peak_size = 1000,
					.tgid = next->tgid,
					.ends_group = next->tgid };
	next++;
	return 0;
}

void __wrap_exit_tally_add(struct exit_tally *tally, const struct process_exit *end)
{
	buf_printf(counted, "%u ", end->pid);
}

static int open_source(void **state)
{
	plan.exits = plan.target.all_cpus = true;
	return exits_source.open(&loop);
}

static void assert_counted(const char *pids, const struct report *reports)
{
	BUF(text, 64);

	counted = &text;
	next = reports;
	exits_source.finish(&loop);
	counted = NULL;
	assert_string_equal(text.text, pids);
}

static void a_process_counts_once_in_any_order(void **state)
{
	assert_counted("10 ", (struct report[]){ { 10 }, { 11 }, { 12, 10 }, {} });
	assert_counted("10 ", (struct report[]){ { 10 }, { 12, 10 }, { 11 }, {} });
	assert_counted("10 ", (struct report[]){ { 12, 10 }, { 11 }, { 10 }, {} });
	assert_counted("10 ", (struct report[]){ { 11 }, { 10, 10 }, { 12 }, {} });
}

static void runs_that_look_alike_each_count(void **state)
{
	assert_counted("10 20 ", (struct report[]){ { 10 }, { 20 }, {} });
	assert_counted("10 20 ", (struct report[]){ { 10 }, { 11, 10 }, { 20 }, { 21, 20 }, {} });
	assert_counted("10 20 ", (struct report[]){ { 11, 10 }, { 21, 20 }, { 10 }, { 20 }, {} });
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_process_counts_once_in_any_order),
		cmocka_unit_test(runs_that_look_alike_each_count),
	};

	return cmocka_run_group_tests(tests, open_source, NULL);
}
