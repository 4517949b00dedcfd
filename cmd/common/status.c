// SPDX-License-Identifier: MIT
#include "cmd/common/status.h"

#include <unistd.h>

#include "cmd/common/recording.h"
#include "drivers/plan.h"

/* Rates are over the last one to two of these. */
#define RATE_PERIOD (5 * NSEC_PER_SEC)
/* The ring's reach is known to one part in half of this. */
#define MILESTONES 64

struct progress {
	u64 time, samples, footprint;
};

static struct progress older, newer, milestones[MILESTONES];
static u32 nr_milestones;

static struct progress read_now(u64 now)
{
	return (struct progress){ now, recording.detail.samples, recording.writer.footprint };
}

void status_observe(const struct loop *loop)
{
	u64 now = loop->woken_at;
	const struct progress *last = &milestones[(nr_milestones - 1) % MILESTONES];
	struct progress progress = read_now(now);

	if (!nr_milestones)
		older = newer = progress = (struct progress){ .time = loop->started };
	if (now - newer.time >= RATE_PERIOD) {
		older = newer;
		newer = read_now(now);
	}
	if (!nr_milestones || progress.footprint - last->footprint >
				      recording.writer.traits.capacity / (MILESTONES / 2))
		milestones[nr_milestones++ % MILESTONES] = progress;
}

/* The time of the oldest milestone that the ring has surely kept, segment and all. */
static u64 ring_start(const struct progress *now)
{
	u64 start = now->time, kept = recording.writer.traits.capacity;

	if (now->footprint > kept)
		kept -= recording.writer.traits.segment_bytes;
	for (u32 i = 0; i < min(nr_milestones, MILESTONES); i++)
		if (now->footprint - milestones[i].footprint <= kept)
			start = min(start, milestones[i].time);
	return start;
}

static void describe_ring(struct buf *text, const struct progress *now, u64 bytes_per_second)
{
	u64 capacity = recording.writer.traits.capacity;

	buf_printf(text, "fill: %llu%% of %llu KiB, %llu wraps\n",
		   min(now->footprint, capacity) * 100 / capacity, capacity / KIB,
		   now->footprint / capacity);
	if (recording.tiers.window.only_windows)
		return;
	buf_printf(text, "history: %llu s", (now->time - ring_start(now)) / NSEC_PER_SEC);
	if (bytes_per_second)
		buf_printf(text, "; at this rate the ring holds %llu s",
			   capacity / bytes_per_second);
	buf_putc(text, '\n');
}

static void describe_logbook(struct buf *text)
{
	const struct recorder *logbook = recording.tiers.logbook->recorder;

	buf_printf(text, "keep: %llu s in %llu KiB\nlogbook: %llu KiB, %llu samples, now 1 in %u\n",
		   plan.keep / NSEC_PER_SEC, recording.writer.traits.capacity / KIB,
		   recorder_bytes(logbook) / KIB, logbook->samples, max(logbook->thinning, 1));
	buf_printf(text, "incidents: %u\n", recording.tiers.window.count);
}

void status_describe(const struct loop *loop, struct buf *text)
{
	const struct window *window = &recording.tiers.window;
	struct progress now = read_now(loop->woken_at);
	u64 milliseconds = (now.time - older.time) / NSEC_PER_MSEC + 1;
	u64 bytes_per_second = (now.footprint - older.footprint) * 1000 / milliseconds;

	buf_printf(
		text,
		"pid: %d\noutput: %s%s\nrunning: %llu s\nsamples: %llu\n"
		"rate: %llu samples/s, %llu bytes/s\nlost: %llu\nthinned: %llu\nqueued: %u bytes\n",
		getpid(), sink_settings.path, recording.writer.sink ? "" : " (not there yet)",
		(now.time - loop->started) / NSEC_PER_SEC, now.samples,
		(now.samples - older.samples) * 1000 / milliseconds, bytes_per_second,
		recording.detail.lost, recording.detail.thinned,
		queue_used(&recording.writer.queue));
	if (IS_ENABLED(CONFIG_VITALS) && plan.vitals_interval)
		buf_printf(text, "readings: %llu\n", recording.tiers.readings);
	if (IS_ENABLED(CONFIG_LOGBOOK) && plan.keep)
		describe_logbook(text);
	else if (recording.writer.traits.capacity)
		describe_ring(text, &now, bytes_per_second);
	if (window->only_windows)
		buf_printf(text, "history: %llu s in RAM\nwindows: %u, now %s\n",
			   window->state == WINDOW_OPEN ?
				   0 :
				   (now.time - history_start(recording.detail.history)) /
					   NSEC_PER_SEC,
			   window->count, window->state == WINDOW_OPEN ? "storing" : "armed");
}
