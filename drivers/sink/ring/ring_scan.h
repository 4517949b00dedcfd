/* SPDX-License-Identifier: MIT */
/*
 * Reading a ring on the device: its good blocks in the order in which they lie, and where the
 * writer stopped. What cannot be read counts as damaged. Nothing here prints or writes.
 */
#pragma once

#include "core/block/block.h"
#include "drivers/sink/ring/medium.h"

/* The writer syncs at least this often, so a power cut leaves no longer hole than this. */
#define RING_UNSYNCED_MAX (1 * MIB)
/* The writer gives up after this many errors in a row, each of which may leave a hole too. */
#define RING_FAILURES_MAX 8

struct walk {
	const struct medium *medium;
	u64 offset;		    /* where it goes on; it wraps at the medium's end */
	s64 reach;		    /* how many more bytes it will pass */
	struct block_header header; /* of the block just found, */
	const u8 *block;	    /* which lasts until the next call */
	bool met_later_version;	    /* of the format, in a block that it has passed over */
	u64 window_offset;
	size_t window_size;
	u8 window[4 * BLOCK_MAX];
};

struct ring_state {
	bool found;	 /* it holds a good block */
	bool is_ring;	 /* it is itself a ring, not an archive or a file system that holds one */
	bool is_too_new; /* a later release has written to it */
	struct block_header newest;
	u64 end; /* of the newest block, rounded up to where writing may go on */
	/* With tiers, the newest block and its end mean nothing; see slots.h. */
	bool has_tiers;
	u32 slot_size; /* as a slot's head says, or 0 */
	u64 tiered_size;
};

void walk_start(struct walk *walk, const struct medium *medium, u64 offset, u64 reach);
/* Finds the next good block within reach. */
bool walk_next(struct walk *walk);

static inline u64 walk_block_offset(const struct walk *walk)
{
	return walk->offset - block_size(&walk->header);
}

/* Makes the block that a new ring starts with. Returns its size. */
size_t ring_make_label(struct block *label);

/* Reads about 2 MiB, and half a MiB more each time that the size grows 32-fold. */
void ring_scan(const struct medium *medium, struct ring_state *state);
