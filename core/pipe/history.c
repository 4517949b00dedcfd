// SPDX-License-Identifier: MIT
#include "core/pipe/history.h"

#include <string.h>

#include "core/pipe/pressure.h"
#include "core/pipe/writer.h"

#define MAX_SEGMENTS 32

struct segment {
	u64 time;
	u32 position; /* in the queue's counting */
};

static struct queue queue;
/* The segments that may yet be forgotten. All that lies before the first is the writer's. */
static struct segment segments[MAX_SEGMENTS];
static unsigned int nr_segments;
static bool armed;

void history_init(u8 *bytes, u32 size)
{
	queue.bytes = bytes;
	queue.size = size;
}

bool history_in_use(void)
{
	return queue.size;
}

static bool owes_writer(void)
{
	return queue.popped != (nr_segments ? segments[0].position : queue.pushed);
}

static void pass_one_on(void)
{
	struct block block;

	queue_pop(&queue, &block);
	writer_put(block.header.flags, block.payload, block.header.size);
}

bool history_pump(bool all)
{
	while (writer.sink && owes_writer() && (all || pressure_is_low()))
		pass_one_on();
	return owes_writer();
}

/* A queue cannot lose its middle: behind what the writer is owed, the segment is stored too. */
static void let_go_of_oldest(void)
{
	if (!owes_writer())
		queue.popped = nr_segments > 1 ? segments[1].position : queue.pushed;
	memmove(segments, segments + 1, --nr_segments * sizeof(*segments));
}

void history_begin_segment(u64 time)
{
	if (!armed)
		return;
	if (nr_segments == MAX_SEGMENTS)
		let_go_of_oldest();
	segments[nr_segments++] = (struct segment){ time, queue.pushed };
}

void history_put(unsigned int flags, const void *payload, size_t size)
{
	while (!queue_fits(&queue, size)) {
		if (owes_writer())
			pass_one_on();
		else if (nr_segments > 1)
			let_go_of_oldest();
		else
			nr_segments =
				0; /* One segment fills it all. Better stored than headless. */
	}
	queue_push(&queue, flags, payload, size);
	history_pump(false);
}

u64 history_start(void)
{
	return nr_segments ? segments[0].time : 0;
}

u64 history_open(u64 time)
{
	while (nr_segments > 1 && segments[1].time <= time)
		let_go_of_oldest();
	time = history_start();
	nr_segments = 0;
	armed = false;
	return time;
}

void history_arm(void)
{
	armed = true;
}
