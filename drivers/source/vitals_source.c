// SPDX-License-Identifier: MIT
/* The vitals as a source. A worker takes each reading, and the loop delivers it when it is done. */
#include "drivers/source/vitals_source.h"

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/loop/trigger.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"
#include "drivers/vitals/vitals_reader.h"

#define SHORTEST_INTERVAL (10 * NSEC_PER_MSEC)
#define LAST_READING_MS	  5000

/* The worker's, while it is busy. */
static struct vitals_reader reader;
static struct vitals reading;
static int read_error;

static struct worker worker;
static struct waker waker;
static struct vitals before; /* touched only if there are triggers */
static bool is_on, is_reading;
static u64 interval, due_at;

int vitals_source_watch(const char *text)
{
	return vitals_watch(&reader, text);
}

void vitals_source_show(u64 every)
{
	interval = every;
	reader.brief = true;
}

static void take_reading(struct worker *unused)
{
	read_error = vitals_read(&reader, &reading);
}

static int follow_list(const char *list)
{
	u32 id, last;
	int error = 0;

	while (list && scan_range(&list, &id, &last))
		for (; !error && id <= last; id++)
			error = vitals_follow(&reader, proc_pid_of(id));
	return error;
}

static int follow_target(void)
{
	if (plan_traces_child())
		return vitals_follow(&reader, plan.target.child);
	return follow_list(plan.target.pids) ?: follow_list(plan.target.tids);
}

int vitals_source_start(void)
{
	interval = interval ?: plan.vitals_interval;
	if (!interval && reader.nr_watches)
		return misuse("--watch is one of the vitals\nadd --vitals TIME");
	if (!interval)
		return 0;
	if (interval < SHORTEST_INTERVAL)
		return misuse("--vitals is too short\ngive at least 10ms");
	if (follow_target())
		return misuse("too many processes for the vitals\n"
			      "use -a, or raise CONFIG_VITALS_PROCESSES");
	return plan_add_own_thread(worker_start(&worker, take_reading));
}

static int open_source(struct loop *loop)
{
	waker.fd = worker_fd(&worker);
	if (interval)
		loop_add_waker(loop, &waker);
	return 0;
}

static int enable(struct loop *loop, bool on)
{
	is_on = on && interval;
	if (is_on)
		loop_wake_within(loop, 0);
	return 0;
}

static void ask(void)
{
	is_reading = true;
	worker_wake(&worker);
}

static void deliver(struct loop *loop)
{
	static bool has_warned;

	is_reading = false;
	if (read_error) {
		if (!has_warned)
			fail(-read_error, "cannot read the vitals: %m\nmount -t proc proc /proc");
		has_warned = true;
		return;
	}
	loop->output->put_vitals(loop->output, &reading);
	if (IS_ENABLED(CONFIG_TRIGGERS) && loop->triggers &&
	    triggers_watch_vitals(loop->triggers, &before, &reading))
		vitals_copy(&before, &reading);
}

static void tick(struct loop *loop)
{
	u64 now = loop->woken_at;

	if (waker.ready && worker_is_idle(&worker) && is_reading)
		deliver(loop);
	if (!is_on || is_reading)
		return;
	if (now >= due_at) {
		/* Readings keep their rhythm, but those that a stall has missed are not made up. */
		due_at = (now - due_at < interval ? due_at : now) + interval;
		ask();
	}
	loop_wake_within(loop, due_at - now);
}

/* The totals run to the very end. */
static void finish(struct loop *loop)
{
	if (!due_at || !worker_wait(&worker, LAST_READING_MS))
		return;
	if (is_reading)
		deliver(loop);
	ask();
	if (!worker_wait(&worker, LAST_READING_MS))
		return;
	loop_catch_up(loop);
	deliver(loop);
}

const struct source vitals_source = {
	.open = open_source,
	.enable = enable,
	.tick = tick,
	.finish = finish,
};
