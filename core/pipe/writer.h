/* SPDX-License-Identifier: MIT */
/*
 * The writer thread: takes payloads off a fixed queue, seals them as blocks and gives them to the
 * sink, so that a sink may stall while the loop goes on. All but writer_hurry() belong to the
 * loop's thread. After the sink's first error, payloads are thrown away.
 */
#pragma once

#include "core/pipe/queue.h"
#include "core/pipe/sink.h"

struct writer {
	struct queue queue;		 /* the command supplies its buffer */
	const struct sink *_Atomic sink; /* until it is set, payloads wait */
	struct sink_traits traits;
	_Atomic int error; /* reported */
	u64 bytes;	   /* written; valid after writer_close() */
	u64 footprint; /* the loop's own count of what it has queued, with headers and padding */
};

extern struct writer writer;

/* Starts the thread. Returns its id, or a reported error. */
int writer_start(void);
/* Waits for room, if there is none. */
void writer_put(unsigned int flags, const void *payload, size_t size);
/* Has all that is queued written and made durable. Does not wait. */
void writer_flush(void);
bool writer_is_idle(void);
/* Waits for that, as long as the sink makes progress, and closes the sink. */
int writer_close(bool discard);
/* The user is tired of waiting for a stalled sink. Safe in a signal handler. */
void writer_hurry(void);
