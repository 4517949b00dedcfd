// SPDX-License-Identifier: MIT
#include "core/recorder/writer.h"

#include "core/lib/message.h"

/* How long a sink may make no progress while the loop waits for it, in milliseconds. */
#define TIMEOUT_STORAGE	  60000
#define TIMEOUT_LINK	  10000
#define TIMEOUT_IMPATIENT 1000

/* Between flushes the thread sleeps until this much is queued. */
#define BATCH_BYTES (32 * KIB)

/* Success must not wipe out the error of a loop that has given up on this sink meanwhile. */
static void keep_result(struct writer *writer, int result)
{
	if (result < 0)
		writer->error = result;
	else if (result == SINK_DATA_LOST)
		writer->data_losses++;
}

static int order_incident(struct writer *writer, struct sink *sink)
{
	u32 sequence = writer->sequences[0], back;
	struct incident_order order;

	memcpy(&order, writer->block.payload, sizeof(order));
	if (!sink->begin_incident)
		return 0;
	if (order.what == INCIDENT_END)
		return sink->end_incident(sink);
	back = min(order.segments_back, min(writer->nr_segments, WRITER_SEGMENTS) - 1);
	if (order.what == INCIDENT_FROM_SEGMENT)
		sequence = writer->segment_sequences[(writer->nr_segments - 1 - back) %
						     ARRAY_SIZE(writer->segment_sequences)];
	return sink->begin_incident(sink, order.kind, sequence);
}

static int write_block(struct writer *writer, struct sink *sink)
{
	struct block_header *header = &writer->block.header;
	unsigned int tier = IS_ENABLED(CONFIG_LOGBOOK) ? block_tier(header->flags) : 0;
	size_t size;

	if (tier == BLOCK_RING_STATE)
		return order_incident(writer, sink);
	header->flags |= sink->traits.block_flags;
	header->recording = sink->traits.recording;
	header->sequence = writer->sequences[tier == BLOCK_LOGBOOK]++;
	if (IS_ENABLED(CONFIG_LOGBOOK) && tier == BLOCK_DETAIL && header->flags & BLOCK_SEGMENT)
		writer->segment_sequences[writer->nr_segments++ %
					  ARRAY_SIZE(writer->segment_sequences)] = header->sequence;
	size = block_seal(&writer->block);
	writer->bytes += size;
	return sink->write(sink, &writer->block, size);
}

static void open_sink(struct writer *writer, bool must)
{
	struct sink *sink = NULL;

	keep_result(writer, writer->ops->open_sink(writer, must, &sink));
	writer->sink = writer->error ? NULL : sink;
}

void writer_work(struct writer *writer)
{
	u32 asked = writer->flushes_asked, end = writer->queue.pushed;
	struct sink *sink;

	/* The loop sets the error and then looks at this, so one of the two sees the other. */
	writer->in_sink = true;
	if (IS_ENABLED(CONFIG_BOOT) && !writer->sink && !writer->error)
		open_sink(writer, writer->must_open);
	sink = writer->sink;
	for (; sink && writer->queue.popped != end; writer->is_dirty = true) {
		queue_pop(&writer->queue, &writer->block);
		if (!writer->error)
			keep_result(writer, write_block(writer, sink));
	}
	if (sink && asked != writer->flushes_done && writer->is_dirty && !writer->error) {
		keep_result(writer, sink->flush(sink));
		writer->is_dirty = false;
	}
	writer->in_sink = false;
	writer->flushes_done = asked;
}

int writer_open(struct writer *writer)
{
	writer->traits.payload_size = BLOCK_PAYLOAD_MAX;
	writer->traits.restart_bytes = 16 * KIB;
	writer->traits.segment_bytes = 128 * KIB;
	open_sink(writer, false);
	writer_adopt_sink(writer);
	return writer->error;
}

bool writer_adopt_sink(struct writer *writer)
{
	struct sink *sink = writer->sink;

	if (writer->has_sink || !sink)
		return false;
	writer->traits = sink->traits;
	writer->has_sink = true;
	return true;
}

/* Progress shows only between blocks, and armor or padding may double what one takes. */
static u32 timeout(const struct writer *writer)
{
	if (!IS_ENABLED(CONFIG_SINK_PACING) || !writer->traits.rate)
		return TIMEOUT_STORAGE;
	return TIMEOUT_LINK + 2ull * max(sizeof(struct block), writer->traits.write_unit) * 1000 /
				      writer->traits.rate;
}

/* Waits until @size bytes fit or, with 0, until the last flush is done. */
static void wait_for_sink(struct writer *writer, size_t size)
{
	struct queue *queue = &writer->queue;
	u32 popped = queue->popped;

	for (u32 waited = 0; !writer->error; waited += WRITER_NAP) {
		if (size ? queue_fits(queue, size) : writer->flushes_done == writer->flushes_asked)
			return;
		if (popped != queue->popped)
			waited = 0;
		popped = queue->popped;
		/* While recording, only the user's word ends the wait: the kernel counts losses. */
		if (writer->is_impatient ? waited > TIMEOUT_IMPATIENT :
					   waited > timeout(writer) && !size)
			writer->error = fail(ETIMEDOUT,
					     "the output has stalled: %u bytes were not written",
					     queue_used(queue));
		writer->ops->wake(writer);
		writer->ops->nap(writer);
	}
}

void writer_demand_sink(struct writer *writer)
{
	writer->must_open = true;
	writer_flush(writer);
	wait_for_sink(writer, 0);
}

void writer_put(struct writer *writer, unsigned int flags, const void *payload, size_t size)
{
	u32 batches;

	wait_for_sink(writer, size);
	if (writer->error)
		return;
	batches = writer->queue.pushed / BATCH_BYTES;
	queue_push(&writer->queue, flags, payload, size);
	writer->footprint += sizeof(struct block_header) + size;
	if (writer->queue.pushed / BATCH_BYTES != batches)
		writer->ops->wake(writer);
}

u32 writer_flush(struct writer *writer)
{
	if (writer->flushed == writer->queue.pushed && writer->has_sink)
		return writer->flushes_asked;
	if (writer->has_sink)
		writer->flushed = writer->queue.pushed;
	if (IS_ENABLED(CONFIG_DAEMON) && writer->traits.write_unit)
		writer->footprint = ALIGN_UP(writer->footprint, writer->traits.write_unit);
	writer->flushes_asked++;
	writer->ops->wake(writer);
	return writer->flushes_asked;
}

int writer_close(struct writer *writer, bool discard)
{
	struct sink *sink = writer->sink;
	u32 data_losses = writer->data_losses;

	if (!sink)
		return writer->error;
	/* Short of a batch, nothing has woken the thread, and the sink is as it was. */
	if (!discard || writer->queue.pushed >= BATCH_BYTES)
		writer_flush(writer);
	wait_for_sink(writer, 0);
	/* A sink that has failed lets go of the thread at once. One that has stalled may never. */
	for (u32 waited = 0;
	     writer->in_sink && writer->error != -ETIMEDOUT && waited < TIMEOUT_IMPATIENT;
	     waited += WRITER_NAP)
		writer->ops->nap(writer);
	if (!writer->in_sink)
		sink->close(sink, discard);
	else if (sink->abandon)
		sink->abandon(sink, discard);
	return writer->error ?: writer->data_losses != data_losses ? -EIO : 0;
}
