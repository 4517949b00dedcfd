/* SPDX-License-Identifier: MIT */
/*
 * The blocks of one tier of any ring, from a little before a cursor on. They come about in order:
 * the logbook's may come twice or late, from its journal or after a power cut.
 */
#pragma once

#include "core/block/send_cursor.h"
#include "drivers/sink/ring/slots.h"

struct piece_walk {
	const struct medium *medium;
	const struct ring_state *state;
	struct slots *slots; /* room for the table, if the ring has tiers */
	const struct send_cursor *cursor;
	enum cursor_tier tier;
	/* Goes on while it returns 0. */
	int (*visit)(struct piece_walk *self, const struct walk *found);

	u32 slot;      /* the serial of the slot that a pinned block is in; else 0 */
	bool is_stuck; /* visit() sets it if it misses a block, which can only be near */
};

/* Returns 0, or what visit() did. Each call looks at the slots afresh. */
int piece_walk(struct piece_walk *self);
