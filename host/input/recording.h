/* SPDX-License-Identifier: MIT */
/* Cuts an ordered log into recordings, keeps what can be decoded, and accounts for the rest. */
#pragma once

#include "host/input/input.h"
#include "host/input/order.h"

/* Whether @next belongs to the same recording as the block before it. */
static inline bool recording_continues(const struct block_header *last,
				       const struct block_header *next)
{
	return next->recording == last->recording && block_is_newer(next, last);
}

/* Appends to @recordings, whose blocks then point into @blocks, which has room for the log's. */
void recordings_from_log(const struct log *log, struct input_block *blocks, GArray *recordings);
