/* SPDX-License-Identifier: MIT */
/*
 * A queue of payloads in a fixed buffer, for one thread that pushes and one that pops, with no
 * lock. The caller owns the buffer, whose size is a power of two.
 */
#pragma once

#include <stdatomic.h>

#include "core/block/block.h"

/* What a payload takes beyond its size. */
#define QUEUE_OVERHEAD 4

struct queue {
	u8 *bytes;
	u32 size;
	/* These count on past the size, and wrap. */
	_Atomic u32 pushed, popped;
	u32 origin; /* the count that is at bytes[0] */
};

static HOT_INLINE u32 queue_used(struct queue *queue)
{
	return queue->pushed - queue->popped;
}

static inline bool queue_fits(struct queue *queue, size_t size)
{
	return queue->size - queue_used(queue) >= size + QUEUE_OVERHEAD;
}

/* The payload must fit. */
void queue_push(struct queue *queue, unsigned int flags, const void *payload, size_t size);
/* The queue must not be empty. Sets the block's flags, size and payload. */
void queue_pop(struct queue *queue, struct block *block);
