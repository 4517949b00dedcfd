/* SPDX-License-Identifier: MIT */
/* Where a block stands in its stream. */
#pragma once

#include "core/block/block.h"

/* What a block of the tier BLOCK_RING_STATE has in place of a sequence number. */
enum ring_state_type {
	RING_SLOT_HEAD,
	RING_STARTED, /* the recording's number is taken */
	RING_STOPPED, /* it ended cleanly, or its end has been pinned */
	RING_COPY,    /* first in a stream, whose blocks would otherwise make it pass for a ring */
	RING_COPY_GOES_ON, /* in a piece, ahead of a block that does not follow the one before */
};

struct position {
	u32 recording, sequence;
};

static inline struct position block_position(const struct block_header *header)
{
	return (struct position){ header->recording, header->sequence };
}

static inline bool position_is_before(struct position a, struct position b)
{
	return a.recording != b.recording ? a.recording < b.recording :
					    (s32)(a.sequence - b.sequence) < 0;
}

static inline bool position_equals(struct position a, struct position b)
{
	return a.recording == b.recording && a.sequence == b.sequence;
}

static inline struct position position_after(struct position position)
{
	return (struct position){ position.recording, position.sequence + 1 };
}
