/* SPDX-License-Identifier: MIT */
/*
 * The journal. The logbook is written in whole write units, so that no flush fills it with padding.
 * A flush puts copies of the blocks that still wait for their unit into the detail's slots, and the
 * next opening of the ring adds those to the logbook.
 */
#pragma once

#include "drivers/sink/ring/tiered_ring.h"

struct journal_reader {
	struct slots *slots;
	struct slot *slot;
	struct position next;
	struct position later; /* the first that this pass has met too early */
	bool has_later;
	struct slot_walk walk;
};

/* Copies the logbook's pending blocks that have no copy yet. */
int journal_extend(struct tiered_ring *self);
/* Copies them all again, if the detail is about to overwrite the copies. */
int journal_renew(struct tiered_ring *self);

/* The oldest slot that may hold a part which is still needed. */
struct slot *journal_first_slot(struct slots *slots);
/* The logbook's slots have all its blocks before this one. */
struct position journal_needed_from(struct slots *slots);
void journal_read(struct journal_reader *reader, struct slots *slots, struct position from);
/* Gives each block once, in order and not sealed. */
bool journal_next(struct journal_reader *reader, struct block *block);
