/* SPDX-License-Identifier: MIT */
/* Cuts an ordered log into recordings, keeps what can be decoded, and accounts for the rest. */
#pragma once

#include "host/input/block_order.h"
#include "host/input/input.h"

/* All blocks do but a ring's label and its state. */
static inline bool block_has_records(const struct block_header *header)
{
	return block_tier(header->flags) != BLOCK_RING_STATE &&
	       (!(header->flags & BLOCK_RING) || header->recording || header->size);
}

static inline bool block_is_same_stream(const struct block_header *a, const struct block_header *b)
{
	return a->recording == b->recording &&
	       (block_tier(a->flags) == BLOCK_LOGBOOK) == (block_tier(b->flags) == BLOCK_LOGBOOK);
}

/* Whether @next belongs to the same stream of the same recording as the block before it. */
static inline bool recording_continues(const struct block_header *last,
				       const struct block_header *next)
{
	return block_is_same_stream(last, next) && block_is_newer(next, last);
}

/* Appends to @recordings, whose blocks then point into @blocks, which has room for the log's. */
void recordings_from_log(const struct log *log, struct input_block *blocks, GArray *recordings);
