// SPDX-License-Identifier: MIT
/* Takes the ends of threads from taskstats, and gives those of processes to the tally. */
#include "core/lib/message.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/kernel/taskstats.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"

#define READS_PER_TICK 256
#define KTHREADD       2

/*
 * Before Linux 5.19 a thread's end looks like a process's, and only the last of a process tells
 * that there were several. So ends are held back this long, in case they turn out to be its
 * threads. Those on other CPUs may even report after the last.
 */
#define HOLD_TIME NSEC_PER_SEC
#define MAX_HELD  256

static struct waker waker = { .fd = -1 };
static struct exit_tally tally;
static struct thread_exit held[MAX_HELD];
static u32 first_held, end_held; /* they wrap */

static void read_comm(u32 pid, char comm[COMM_SIZE])
{
	struct proc_stat stat;

	if (proc_read_stat(pid, pid, &stat))
		memcpy(comm, stat.comm, strnlen(stat.comm, COMM_SIZE - 1));
}

/* One config file should serve a whole fleet, so a kernel that lacks it is no error. */
static int open_source(struct loop *loop)
{
	const char *cause = "it takes CONFIG_TASKSTATS, and no container";

	if (!plan.exits)
		return 0;
	tally.loop = loop;
	tally.read_comm = read_comm;
	waker.fd = plan_is_system_wide() ? taskstats_open() : -EXDEV;
	if (waker.fd >= 0) {
		loop_add_waker(loop, &waker);
		return 0;
	}
	if (waker.fd == -EXDEV)
		cause = "it is for the whole system, and only some processes are traced";
	else if (permission_denied(waker.fd))
		cause = "it takes CAP_NET_ADMIN";
	say("not recording how processes end: %s", cause);
	warning_add("how processes ended is not recorded: %s", cause);
	return 0;
}

static void release_one(void)
{
	const struct thread_exit *thread = &held[first_held++ % MAX_HELD];

	if (!thread->tgid || thread->tgid == thread->exit.pid)
		exit_tally_add(&tally, &thread->exit);
}

/* Two runs of one program look alike, so a thread may pair with both. Its own id decides. */
static void pair(struct thread_exit *thread, const struct thread_exit *last)
{
	if (last->ends_group && !thread->ends_group && thread->tgid != thread->exit.pid &&
	    thread->exit.ppid == last->exit.ppid && thread->exit.status == last->exit.status &&
	    thread->peak_size == last->peak_size)
		thread->tgid = last->tgid;
}

static void hold(struct thread_exit thread)
{
	if (end_held - first_held == MAX_HELD)
		release_one();
	for (u32 i = first_held; i != end_held; i++) {
		pair(&held[i % MAX_HELD], &thread);
		pair(&thread, &held[i % MAX_HELD]);
	}
	held[end_held++ % MAX_HELD] = thread;
}

/* A process's status is that of its first thread. The kernel's own threads have no memory. */
static void take(const struct thread_exit *thread)
{
	if (thread->exit.ppid == KTHREADD && !thread->peak_size)
		return;
	if (thread->tgid && !thread->ends_group) {
		if (thread->tgid == thread->exit.pid)
			exit_tally_add(&tally, &thread->exit);
	} else if (thread->exit.status) {
		hold(*thread);
	}
}

/* Returns whether there may be more. */
static bool read_some(struct loop *loop)
{
	struct thread_exit thread;

	for (u32 i = 0; i < READS_PER_TICK; i++) {
		int error = taskstats_read(waker.fd, &thread);
		static bool has_warned;

		if (!error) {
			thread.exit.time = loop->monotonic;
			take(&thread);
		} else if (error == -ENOBUFS && !has_warned) {
			warning_add("processes ended faster than they could be counted");
			has_warned = true;
		} else if (error != -ENOBUFS && error != -EBADMSG) {
			return false;
		}
	}
	return true;
}

static void tick(struct loop *loop)
{
	if (waker.fd < 0)
		return;
	/* Even if it is not readable: the error of an overrun keeps waking the loop until it is
	 * read. */
	if (read_some(loop))
		loop_wake_within(loop, 0);
	while (first_held != end_held &&
	       held[first_held % MAX_HELD].exit.time + HOLD_TIME <= loop->monotonic)
		release_one();
	if (first_held != end_held)
		loop_wake_within(loop, HOLD_TIME);
	exit_tally_tick(&tally);
}

void exits_source_flush(struct loop *loop)
{
	if (waker.fd < 0)
		return;
	read_some(loop);
	while (first_held != end_held)
		release_one();
	exit_tally_flush(&tally);
}

const struct source exits_source = {
	.open = open_source,
	.tick = tick,
	.finish = exits_source_flush,
};
