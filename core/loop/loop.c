// SPDX-License-Identifier: MIT
#include "core/loop/loop.h"

#include "core/lib/message.h"

/* The kernel stamps a record before it publishes it. Newer ones wait for the next pass. */
#define MERGE_SLACK NSEC_PER_MSEC
#define YIELD_AFTER (50 * NSEC_PER_MSEC)
/* However long the interval, a run leaves its first trace this soon. */
#define FIRST_FLUSH NSEC_PER_SEC

#define call_sources(loop, hook)                                                \
	for (const struct source *const *each = (loop)->sources; *each; each++) \
		if ((*each)->hook)                                              \
	(*each)->hook(loop)

static u64 read_monotonic(const struct loop *loop)
{
	return loop->ops->read_clock(CLOCK_MONOTONIC);
}

u64 loop_now(const struct loop *loop)
{
	return loop->ops->read_clock(loop->clock == CLOCK_UNREADABLE ? CLOCK_MONOTONIC :
								       loop->clock);
}

void loop_wake_within(struct loop *loop, u64 time)
{
	time += read_monotonic(loop);
	loop->wake_at = min(loop->wake_at, time);
}

void loop_flush_soon(struct loop *loop)
{
	loop->flush_at = 0;
	loop->flush_is_urgent = true;
}

int loop_add_lane(struct loop *loop, struct lane *lane)
{
	if (loop->merge.nr_lanes == loop->merge.max_lanes)
		return fail(E2BIG, "too many kernel buffers\nuse -C, or raise CONFIG_MAX_CPUS");
	lane->loop = loop;
	loop->merge.slots[loop->merge.nr_lanes++].lane = lane;
	return 0;
}

void loop_add_waker(struct loop *loop, struct waker *waker)
{
	loop->wakers[loop->nr_wakers++] = waker;
}

/* Takes the records up to @slack before now; with no slack, all that there are. */
static void drain(struct loop *loop, u64 slack)
{
	bool is_readable = loop->clock != CLOCK_UNREADABLE;
	u64 now = read_monotonic(loop);
	u64 time = loop->clock == CLOCK_MONOTONIC || !is_readable ? now : loop_now(loop);
	/* If the clock has been set back, the lanes still hold records from before that. */
	u64 limit = max(time, now + loop->clock_offset) - slack;

	loop->woken_at = now;
	loop->clock_offset = time - now;
	merge_pass(&loop->merge, is_readable && slack ? limit : NEVER - 1);
	loop->monotonic = max(loop->monotonic, now - slack);
	if (is_readable)
		loop->time = time - slack;
}

void loop_yield(struct loop *loop)
{
	if (read_monotonic(loop) - loop->woken_at > YIELD_AFTER)
		drain(loop, MERGE_SLACK);
}

void loop_catch_up(struct loop *loop)
{
	drain(loop, 0);
}

static int enable(struct loop *loop, bool on)
{
	for (const struct source *const *source = loop->sources; *source; source++) {
		int error = (*source)->enable ? (*source)->enable(loop, on) : 0;

		if (error && on)
			return error;
	}
	return 0;
}

static int open_all(struct loop *loop)
{
	int error = 0;

	while (!error && loop->sources[loop->nr_open]) {
		const struct source *source = loop->sources[loop->nr_open++];

		error = source->open ? source->open(loop) : 0;
	}
	if (!error && IS_ENABLED(CONFIG_GATE))
		error = gate_init(&loop->gate, loop->events, *loop->nr_events);
	if (!error)
		error = loop->output->open(loop->output, loop);
	loop->output_is_open = !error;
	return error;
}

static int begin(struct loop *loop)
{
	struct output *output = loop->output;
	int error = 0;

	if (loop->ops->opened)
		loop->ops->opened();
	loop->woken_at = loop->monotonic = loop->started = read_monotonic(loop);
	loop->time = loop->clock == CLOCK_MONOTONIC ? loop->started : loop_now(loop);
	loop->clock_offset = loop->time - loop->started;
	if (output->begin)
		output->begin(output);
	/* What starts between the two steps is then reported twice, and not never. */
	if (!loop->delay && !loop->starts_on_exec)
		error = enable(loop, true);
	if (!error && output->synthesize)
		output->synthesize(output);
	if (!error && loop->starts_on_exec)
		error = enable(loop, true);
	return error ?: loop->ops->started ? loop->ops->started() : 0;
}

int loop_start(struct loop *loop)
{
	int error = open_all(loop) ?: begin(loop);
	u64 now = read_monotonic(loop);

	loop->has_begun = !error;
	loop->enable_at = loop->delay ? now + loop->delay : NEVER;
	loop->stop_at = loop->stop_after ? now + loop->delay + loop->stop_after : NEVER;
	loop->flush_at = now + min(loop_flush_time(loop), FIRST_FLUSH);
	/* Sources get their first tick at once. */
	loop->wake_at = now;
	return error;
}

static void wait_until(struct loop *loop, u64 deadline)
{
	u64 now = read_monotonic(loop), wait = deadline > now ? deadline - now : 0;
	unsigned int nr_lanes = loop->merge.nr_lanes;
	struct pollfd *lanes = loop->polls, *wakers = lanes + nr_lanes;

	for (unsigned int i = 0; i < nr_lanes; i++)
		lanes[i] = (struct pollfd){ loop->merge.slots[i].lane->fd, POLLIN, 0 };
	for (unsigned int i = 0; i < loop->nr_wakers; i++)
		wakers[i] = (struct pollfd){ loop->wakers[i]->fd, POLLIN, 0 };
	loop->ops->poll(loop->polls, nr_lanes + loop->nr_wakers,
			(int)min((wait + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC, INT32_MAX));
	for (unsigned int i = 0; i < nr_lanes; i++)
		if (lanes[i].revents & POLLHUP)
			loop->merge.slots[i].lane->fd = -1;
	for (unsigned int i = 0; i < loop->nr_wakers; i++)
		loop->wakers[i]->ready = wakers[i].revents & POLLIN;
}

int loop_turn(struct loop *loop)
{
	int error = 0;
	u64 now;

	wait_until(loop,
		   min(min(loop->flush_at, loop->wake_at), min(loop->enable_at, loop->stop_at)));
	loop->wake_at = NEVER;
	drain(loop, MERGE_SLACK);
	call_sources(loop, tick);
	if (loop->output->tick)
		loop->output->tick(loop->output);

	now = read_monotonic(loop);
	if (now >= loop->enable_at) {
		loop->enable_at = NEVER;
		error = enable(loop, true);
	}
	if (now >= loop->flush_at && !error) {
		error = loop->output->flush(loop->output);
		loop->flush_at = now + loop_flush_time(loop);
		loop->flush_is_urgent = false;
	}
	if (IS_ENABLED(CONFIG_GATE) && gate_exhausted(&loop->gate))
		loop_stop(loop);
	return error ?: !loop->stopping && now < loop->stop_at;
}

int loop_finish(struct loop *loop)
{
	int error = 0;

	if (loop->output_is_open)
		enable(loop, false);
	if (loop->has_begun) {
		loop_catch_up(loop);
		call_sources(loop, finish);
	}
	if (loop->output_is_open)
		error = loop->output->close(loop->output, loop->has_begun);
	while (loop->nr_open)
		if (loop->sources[--loop->nr_open]->close)
			loop->sources[loop->nr_open]->close();
	return error;
}

int loop_run(struct loop *loop)
{
	int result = loop_start(loop) ?: 1, error;

	while (result > 0)
		result = loop_turn(loop);
	error = loop_finish(loop);
	return result ?: error;
}
