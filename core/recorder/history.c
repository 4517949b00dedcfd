// SPDX-License-Identifier: MIT
#include "core/recorder/history.h"

#include "core/recorder/backpressure.h"

static bool owes_writer(struct history *history)
{
	struct queue *queue = &history->queue;

	return queue->popped !=
	       (history->nr_segments ? history->segments[0].position : queue->pushed);
}

static void pass_one_on(struct history *history)
{
	struct block block;

	queue_pop(&history->queue, &block);
	writer_put(history->writer, block.header.flags, block.payload, block.header.size);
}

bool history_pump(struct history *history, bool all)
{
	while (history->writer->has_sink && owes_writer(history) &&
	       (all || backpressure_is_low(history->writer)))
		pass_one_on(history);
	return owes_writer(history);
}

/* A queue cannot lose its middle: behind what the writer is owed, the segment is stored too. */
static void let_go_of_oldest(struct history *history)
{
	struct held_segment *segments = history->segments;

	if (!owes_writer(history))
		history->queue.popped = segments[1].position;
	memmove(segments, segments + 1, --history->nr_segments * sizeof(*segments));
}

/* Only places where a window could begin are lost, and no records. */
static void pair_older_half(struct history *history)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < HISTORY_SEGMENTS; i++)
		if (i % 2 == 0 || i >= HISTORY_SEGMENTS / 2)
			history->segments[kept++] = history->segments[i];
	history->nr_segments = kept;
}

void history_begin_segment(struct history *history, u64 time)
{
	if (!history->armed)
		return;
	if (history->nr_segments == HISTORY_SEGMENTS)
		pair_older_half(history);
	history->segments[history->nr_segments++] = (struct held_segment){ time,
									   history->queue.pushed };
}

void history_put(struct history *history, unsigned int flags, const void *payload, size_t size)
{
	while (!queue_fits(&history->queue, size)) {
		if (owes_writer(history)) {
			pass_one_on(history);
		} else if (history->nr_segments > 1) {
			let_go_of_oldest(history);
			history->has_forgotten = true;
		} else {
			/* One segment fills it all. Better stored than headless. */
			history->nr_segments = 0;
		}
	}
	queue_push(&history->queue, flags, payload, size);
	history_pump(history, false);
}

u64 history_start(const struct history *history)
{
	return history->nr_segments ? history->segments[0].time : 0;
}

u64 history_open(struct history *history, u64 time)
{
	while (history->nr_segments > 1 && history->segments[1].time <= time)
		let_go_of_oldest(history);
	time = history_start(history);
	history->nr_segments = 0;
	history->armed = false;
	return time;
}

void history_arm(struct history *history)
{
	history->armed = true;
	history->has_forgotten = false;
}
