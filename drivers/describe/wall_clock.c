// SPDX-License-Identifier: MIT
/* The references that tie a recording's times to the date: in each segment, and after each step. */
#include "core/recorder/emit.h"
#include "drivers/describe/describers.h"
#include "drivers/plan.h"
#include "os/clock.h"

/* NTP slews both clocks alike, so a change in their distance is a step, or a suspend. */
#define CLOCK_STEP     (20 * NSEC_PER_MSEC)
#define CHECK_INTERVAL (NSEC_PER_SEC / 2)

static u64 wall_offset;
static u32 nr_steps;
static bool has_offset;

/* Returns whether the wall clock has been set since the last time. */
static bool read_offset(void)
{
	u64 before, wall;
	bool was_set;

	/* Being preempted between the two readings would look like a step. */
	do {
		before = plan_now();
		wall = clock_read(CLOCK_REALTIME);
	} while (plan_now() - before > CLOCK_STEP / 2);
	was_set = has_offset && wall - before - wall_offset + CLOCK_STEP > 2 * CLOCK_STEP;
	has_offset = true;
	wall_offset = wall - before;
	nr_steps += was_set;
	return was_set;
}

static void describe_clock(struct recorder *recorder, bool was_set)
{
	if (plan.clock != CLOCK_UNREADABLE &&
	    described_add(&recorder->described, SUBJECT_CLOCK, nr_steps))
		emit_note(recorder, NOTE_CLOCK, recorder->loop->time + wall_offset, was_set, NULL,
			  0);
}

static void begin_segment(struct recorder *recorder)
{
	describe_clock(recorder, read_offset());
}

static void flush(struct recorder *recorder)
{
	read_offset();
	describe_clock(recorder, true);
}

const struct describer wall_clock_describer = {
	.begin_segment = begin_segment,
	.flush = flush,
};

/* A logbook is seldom flushed, and without this step all its dates would be wrong. */
static void tick(struct loop *loop)
{
	static u64 check_at;
	static u32 flushed_steps;

	if (loop->monotonic < check_at)
		return;
	check_at = loop->monotonic + CHECK_INTERVAL;
	read_offset();
	if (flushed_steps != nr_steps)
		loop_flush_soon(loop);
	flushed_steps = nr_steps;
}

const struct source wall_clock_source = {
	.tick = tick,
};
