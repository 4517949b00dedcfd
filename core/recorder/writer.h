/* SPDX-License-Identifier: MIT */
/*
 * The writer: takes payloads off a fixed queue, seals them as blocks and gives them to the sink.
 * writer_work() does that on a thread of its own, so that a sink may stall while the loop goes on.
 * The other functions belong to the loop's thread. After the sink's first error, payloads are
 * thrown away.
 */
#pragma once

#include "core/recorder/queue.h"
#include "core/recorder/sink.h"

/* In milliseconds. */
#define WRITER_NAP 2
/* An incident can begin this many segments back. */
#define WRITER_SEGMENTS 64

struct writer;

struct writer_ops {
	/* Has writer_work() run, beginning after this call. */
	void (*wake)(struct writer *writer);
	/* Lets it run for up to WRITER_NAP. */
	void (*nap)(struct writer *writer);
	/*
	 * Opens the sink. Unless it @must, it may leave @sink NULL: writer_work() then asks again
	 * at each flush, and payloads wait. Reports its own errors.
	 */
	int (*open_sink)(struct writer *writer, bool must, struct sink **sink);
};

/* A payload of the tier BLOCK_RING_STATE is no block, but one of these. */
struct incident_order {
	enum {
		INCIDENT_FROM_SEGMENT,
		INCIDENT_FROM_HERE,
		INCIDENT_END
	} what;
	u32 kind;
	u32 segments_back; /* 0 is the detail's latest segment */
};

struct writer {
	/* The owner sets these, and zeroes the rest. */
	const struct writer_ops *ops;
	struct queue queue;

	/* The loop's. Until there is a sink, the traits are some that suit any. */
	struct sink_traits traits;
	bool has_sink;
	u32 flushed;   /* the queue's count at the last flush */
	u64 footprint; /* of what has been queued, with headers and padding */

	/* Shared. The loop asks for a flush by counting one up, and is answered with that count. */
	_Atomic u32 flushes_asked, flushes_done;
	struct sink *_Atomic sink;
	_Atomic int error;	 /* reported */
	_Atomic u32 data_losses; /* how often the sink has said SINK_DATA_LOST */
	_Atomic bool must_open, is_impatient, in_sink;

	/* The thread's. */
	u64 bytes; /* written; the loop may read it after writer_close() has succeeded */
	bool is_dirty;
	u32 sequences[2];
	u32 nr_segments, segment_sequences[IS_ENABLED(CONFIG_LOGBOOK) ? WRITER_SEGMENTS : 1];
	struct block block;
};

void writer_work(struct writer *writer);

/* Opens the sink, if it is there. Returns 0 or a reported error. */
int writer_open(struct writer *writer);
/* Takes the traits of a sink that has appeared since the last call. Returns whether one has. */
bool writer_adopt_sink(struct writer *writer);
/* Waits until a sink that has not appeared is open, or has failed to. */
void writer_demand_sink(struct writer *writer);

/* @flags includes the tier. Waits for room, if there is none. */
void writer_put(struct writer *writer, unsigned int flags, const void *payload, size_t size);
/* Has all that is queued written and made durable. Does not wait: returns a ticket. */
u32 writer_flush(struct writer *writer);
/* Flushes, waits as long as the sink makes progress, and closes it. */
int writer_close(struct writer *writer, bool discard);

static inline bool writer_has_flushed(struct writer *writer, u32 ticket)
{
	return (s32)(writer->flushes_done - ticket) >= 0;
}

/* The user is tired of waiting for a stalled sink. Safe in a signal handler. */
static inline void writer_give_up_soon(struct writer *writer)
{
	writer->is_impatient = true;
}
