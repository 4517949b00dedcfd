// SPDX-License-Identifier: MIT
#include "core/pipe/loop.h"

#include "core/lib/clock.h"
#include "core/lib/message.h"
#include "core/pipe/plan.h"
#include "core/pipe/run.h"
#include "core/task/tasks.h"

/* The kernel stamps a record before it publishes it. Newer ones wait for the next pass. */
#define MERGE_SLACK NSEC_PER_MSEC

struct loop loop;

static bool stopping;
static u64 flush_at, wake_at = NEVER;

u64 loop_now(void)
{
	return clock_read(plan.clock == CLOCK_UNREADABLE ? CLOCK_MONOTONIC : plan.clock);
}

void loop_stop(void)
{
	stopping = true;
}

void loop_wake_within(u64 time)
{
	time += clock_read(CLOCK_MONOTONIC);
	wake_at = min(wake_at, time);
}

void loop_flush_soon(void)
{
	flush_at = 0;
}

int loop_add_lane(struct lane *lane)
{
	if (loop.merge.nr_lanes == loop.merge.max_lanes)
		return fail(E2BIG, "too many kernel buffers\nuse -C, or raise CONFIG_MAX_CPUS");
	loop.merge.slots[loop.merge.nr_lanes++].lane = lane;
	return 0;
}

void loop_note_backlog(struct lane *lane, u64 bytes, u64 limit)
{
	bool behind = bytes > (lane->behind ? limit / 4 : limit);

	loop.lanes_behind += behind - lane->behind;
	lane->behind = behind;
}

static bool is_wanted(const struct record *sample)
{
	if (!IS_ENABLED(CONFIG_GATE))
		return true;
	/* Unless CPUs are traced, only the target's tasks ever get into the table. */
	if (sample->event->targets_only && !plan_is_system_wide() && !task_find(sample->sample.tid))
		return false;
	for (const struct source *const *source = loop.sources; *source; source++)
		if ((*source)->admit && !(*source)->admit(sample))
			return false;
	if (loop.watch)
		loop.watch(sample);
	return !sample->event->watch_only && gate_admit(loop.gate, sample->event);
}

void loop_deliver(struct record *record)
{
	if (record->sample.time)
		loop.time = record->sample.time;
	if (record_is_sample(record)) {
		if (is_wanted(record))
			loop.output->put(record);
		return;
	}
	loop.output->put(record);
	tasks_observe(record);
}

static int enable(bool on)
{
	for (const struct source *const *source = loop.sources; *source; source++) {
		int error = (*source)->enable ? (*source)->enable(on) : 0;

		if (error && on)
			return error;
	}
	return 0;
}

static int begin(void)
{
	struct record finished = { .type = PERF_RECORD_FINISHED_INIT };
	int error = 0;

	loop.time = loop.started = loop_now();
	if (loop.output->begin)
		loop.output->begin();
	/* What starts between the two steps is then reported twice, and not never. */
	if (!plan.delay && !plan_starts_on_exec())
		error = enable(true);
	if (error)
		return error;
	call_sources(synthesize);
	emit_record(&finished);
	error = plan_starts_on_exec() ? enable(true) : 0;
	return error ? error : loop.start();
}

static void wait_until(u64 deadline)
{
	u64 now = clock_read(CLOCK_MONOTONIC), wait = deadline > now ? deadline - now : 0;
	unsigned int nr_lanes = loop.merge.nr_lanes;

	for (unsigned int i = 0; i < nr_lanes; i++)
		loop.polls[i] = (struct pollfd){ loop.merge.slots[i].lane->fd, POLLIN, 0 };
	poll(loop.polls, nr_lanes, (int)min((wait + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC, INT32_MAX));
	for (unsigned int i = 0; i < nr_lanes; i++) {
		struct lane *lane = loop.merge.slots[i].lane;

		lane->ready = loop.polls[i].revents & POLLIN;
		if (loop.polls[i].revents & POLLHUP)
			lane->fd = -1;
	}
}

static void drain(u64 limit)
{
	merge_pass(&loop.merge, plan.clock == CLOCK_UNREADABLE ? NEVER - 1 : limit);
}

/* Deadlines are on the monotonic clock, as the plan's may be one that can be set. */
static int turn_until_stopped(void)
{
	u64 now = clock_read(CLOCK_MONOTONIC);
	u64 enable_at = plan.delay ? now + plan.delay : NEVER;
	u64 stop_at = plan.stop_after ? now + plan.delay + plan.stop_after : NEVER;
	int error = 0;

	flush_at = now + plan.flush_time;
	while (!error && !stopping && now < stop_at) {
		u64 time;

		wait_until(min(min(flush_at, wake_at), min(enable_at, stop_at)));
		wake_at = NEVER;
		time = loop_now();
		drain(time - MERGE_SLACK);
		if (plan.clock != CLOCK_UNREADABLE)
			loop.time = time - MERGE_SLACK;
		call_sources(tick, time);

		now = clock_read(CLOCK_MONOTONIC);
		if (now >= enable_at) {
			enable_at = NEVER;
			error = enable(true);
		}
		if (now >= flush_at && !error) {
			flush_at = now + plan.flush_time;
			error = loop.output->flush();
		}
		if (IS_ENABLED(CONFIG_GATE) && gate_exhausted(loop.gate))
			break;
	}
	return error;
}

static int run_open_sources(void)
{
	int error = IS_ENABLED(CONFIG_GATE) ? gate_init(loop.gate, plan.events, plan.nr_events) : 0;
	bool started;
	int close_error;

	if (!error)
		error = loop.output->open();
	if (error)
		return error;
	if (!plan.flush_time)
		plan.flush_time = loop.output->flush_time;

	error = begin();
	started = !error;
	if (started)
		error = turn_until_stopped();
	enable(false);
	if (started) {
		drain(NEVER - 1);
		if (plan.clock != CLOCK_UNREADABLE)
			loop.time = loop_now();
		call_sources(finish);
	}
	close_error = loop.output->close(started);
	return error ? error : close_error;
}

int loop_run(void)
{
	const struct source *const *source = loop.sources;
	int error = 0;

	for (; *source && !error; source++)
		error = (*source)->open ? (*source)->open() : 0;
	if (!error)
		error = run_open_sources();
	while (source-- > loop.sources)
		if ((*source)->close)
			(*source)->close();
	return error;
}
