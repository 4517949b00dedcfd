// SPDX-License-Identifier: MIT
#include "core/pipe/writer.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/message.h"

/* How long a sink may make no progress while the loop waits for it, in milliseconds. */
#define PATIENCE_STORAGE 60000
#define PATIENCE_LINK	 10000
#define PATIENCE_HURRIED 1000
#define NAP		 2

/* Between flushes the thread sleeps until this much is queued. */
#define BATCH_BYTES (32 * KIB)

struct writer writer;

static int bell[2];
static _Atomic int thread_id;
/* The loop asks for a flush by counting one up, and the thread answers with the same count. */
static _Atomic u32 flushes_asked, flushes_done;
static u32 flushed; /* the queue's count at the last one */
static _Atomic bool hurried;

/* Success must not wipe out the error of a loop that has given up on this sink meanwhile. */
static void keep_error(int error)
{
	if (error)
		writer.error = error;
}

static void write_block(const struct sink *sink)
{
	static struct block block;
	size_t size;

	queue_pop(&writer.queue, &block);
	if (writer.error)
		return;
	block.header.flags |= writer.traits.block_flags;
	block.header.recording = writer.traits.recording;
	size = block_seal(&block);
	keep_error(sink->write(&block, size));
	writer.bytes += size;
	block.header.sequence++;
}

static void *write_forever(void *unused)
{
	bool dirty = false;
	char rings[64];

	thread_id = (int)syscall(SYS_gettid);
	while (read(bell[0], rings, sizeof(rings)) != 0) {
		const struct sink *sink = writer.sink;
		u32 asked = flushes_asked, end = writer.queue.pushed;

		if (!sink)
			continue;
		for (; writer.queue.popped != end; dirty = true)
			write_block(sink);
		if (asked != flushes_done && dirty && !writer.error) {
			keep_error(sink->flush());
			dirty = false;
		}
		flushes_done = asked;
	}
	return unused;
}

int writer_start(void)
{
	pthread_t thread;
	int error;

	if (pipe2(bell, O_CLOEXEC) || fcntl(bell[1], F_SETFL, O_NONBLOCK))
		error = errno;
	else
		error = pthread_create(&thread, NULL, write_forever, NULL);
	if (error)
		return fail(error, "cannot start the writer thread: %m");
	while (!thread_id)
		poll(NULL, 0, 1);
	return thread_id;
}

/* A full pipe will wake the thread just as well. */
static void ring_bell(void)
{
	write_all(bell[1], "", 1);
}

/* Progress shows only between blocks, and armor or padding may double what one takes. */
static u32 patience(void)
{
	if (!IS_ENABLED(CONFIG_SINK_PACING) || !writer.traits.rate)
		return PATIENCE_STORAGE;
	return PATIENCE_LINK + 2ull * max(sizeof(struct block), writer.traits.write_unit) * 1000 /
				       writer.traits.rate;
}

/* Waits until @size bytes fit or, with 0, until the last flush is done. */
static void wait_for_sink(size_t size)
{
	u32 popped = writer.queue.popped;

	for (u32 waited = 0; !writer.error; waited += NAP) {
		if (size ? queue_fits(&writer.queue, size) : flushes_done == flushes_asked)
			return;
		if (popped != writer.queue.popped)
			waited = 0;
		popped = writer.queue.popped;
		/* While recording, only the user's word ends the wait: the kernel counts losses. */
		if (hurried ? waited > PATIENCE_HURRIED : waited > patience() && !size)
			writer.error = fail(ETIMEDOUT,
					    "the output has stalled: %u bytes were not written",
					    queue_used(&writer.queue));
		ring_bell();
		poll(NULL, 0, NAP);
	}
}

void writer_put(unsigned int flags, const void *payload, size_t size)
{
	u32 batches;

	wait_for_sink(size);
	if (writer.error)
		return;
	batches = writer.queue.pushed / BATCH_BYTES;
	queue_push(&writer.queue, flags, payload, size);
	writer.footprint += sizeof(struct block_header) + size;
	if (writer.queue.pushed / BATCH_BYTES != batches)
		ring_bell();
}

void writer_flush(void)
{
	if (flushed == writer.queue.pushed || !writer.sink)
		return;
	flushed = writer.queue.pushed;
	if (IS_ENABLED(CONFIG_DAEMON) && writer.traits.write_unit)
		writer.footprint = ALIGN_UP(writer.footprint, writer.traits.write_unit);
	flushes_asked++;
	ring_bell();
}

bool writer_is_idle(void)
{
	writer_flush();
	return flushed == writer.queue.pushed && flushes_done == flushes_asked;
}

int writer_close(bool discard)
{
	const struct sink *sink = writer.sink;

	if (!sink)
		return 0;
	/* Short of a batch, nothing has woken the thread, and the sink is as it was. */
	if (!discard || writer.queue.pushed >= BATCH_BYTES)
		writer_flush();
	wait_for_sink(0);
	sink->close(discard);
	return writer.error;
}

void writer_hurry(void)
{
	hurried = true;
}
