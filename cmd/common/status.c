// SPDX-License-Identifier: MIT
#include "cmd/common/status.h"

#include <unistd.h>

#include "cmd/common/pipeline.h"
#include "core/pipe/history.h"
#include "core/pipe/loop.h"
#include "core/pipe/pressure.h"
#include "core/pipe/recorder.h"
#include "core/pipe/run.h"
#include "core/pipe/window.h"
#include "core/pipe/writer.h"

/* Rates are over the last one to two of these. */
#define RATE_PERIOD (5 * NSEC_PER_SEC)
/* The ring's reach is known to one part in half of this. */
#define MILESTONES 64

struct reading {
	u64 time, samples, footprint;
};

static struct reading older, newer, milestones[MILESTONES];
static u32 nr_milestones;

static struct reading read_now(u64 now)
{
	return (struct reading){ now, recorder.samples, writer.footprint };
}

void status_observe(u64 now)
{
	const struct reading *last = &milestones[(nr_milestones - 1) % MILESTONES];
	struct reading reading = read_now(now);

	if (!nr_milestones)
		older = newer = reading = (struct reading){ .time = loop.started };
	if (now - newer.time >= RATE_PERIOD) {
		older = newer;
		newer = read_now(now);
	}
	if (!nr_milestones ||
	    reading.footprint - last->footprint > writer.traits.capacity / (MILESTONES / 2))
		milestones[nr_milestones++ % MILESTONES] = reading;
}

/* The time of the oldest milestone that the ring has surely kept, segment and all. */
static u64 ring_start(const struct reading *now)
{
	u64 start = now->time, kept = writer.traits.capacity;

	if (now->footprint > kept)
		kept -= writer.traits.segment_bytes;
	for (u32 i = 0; i < min(nr_milestones, MILESTONES); i++)
		if (now->footprint - milestones[i].footprint <= kept)
			start = min(start, milestones[i].time);
	return start;
}

static void describe_ring(struct buf *text, const struct reading *now, u64 bytes_per_second)
{
	u64 capacity = writer.traits.capacity;

	buf_printf(text, "fill: %llu%% of %llu KiB, %llu wraps\n",
		   min(now->footprint, capacity) * 100 / capacity, capacity / KIB,
		   now->footprint / capacity);
	if (window.in_use)
		return;
	buf_printf(text, "history: %llu s", (now->time - ring_start(now)) / NSEC_PER_SEC);
	if (bytes_per_second)
		buf_printf(text, "; at this rate the ring holds %llu s",
			   capacity / bytes_per_second);
	buf_putc(text, '\n');
}

void status_describe(struct buf *text)
{
	struct reading now = read_now(loop_now());
	u64 milliseconds = (now.time - older.time) / NSEC_PER_MSEC + 1;
	u64 bytes_per_second = (now.footprint - older.footprint) * 1000 / milliseconds;

	buf_printf(
		text,
		"pid: %d\noutput: %s%s\nrunning: %llu s\nsamples: %llu\n"
		"rate: %llu samples/s, %llu bytes/s\nlost: %llu\nthinned: %llu\nqueued: %u bytes\n",
		getpid(), sink_settings.path, writer.sink ? "" : " (not there yet)",
		(now.time - loop.started) / NSEC_PER_SEC, now.samples,
		(now.samples - older.samples) * 1000 / milliseconds, bytes_per_second,
		recorder.lost + pressure_unreported(), pressure_thinned(),
		queue_used(&writer.queue));
	if (writer.traits.capacity)
		describe_ring(text, &now, bytes_per_second);
	if (window.in_use)
		buf_printf(text, "history: %llu s in RAM\nwindows: %u, now %s\n",
			   window.is_open ? 0 : (now.time - history_start()) / NSEC_PER_SEC,
			   window.count, window.is_open ? "storing" : "armed");
}
