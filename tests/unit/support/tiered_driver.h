/* SPDX-License-Identifier: MIT */
/* Writes made-up blocks to a ring with tiers on an emulated medium, and finds them again. */
#pragma once

#include "drivers/sink/ring/tiered_ring.h"
#include "tests/unit/support/blocks.h"
#include "tests/unit/support/emulated.h"

#define DRIVER_SEGMENT_BYTES (6 * KIB)

/* 32 good slots each, so 18 for the logbook, 4 for incidents and 10 for the detail. */
extern const struct geometry tiered_disk, tiered_nor, tiered_nand;

/* What became of a block. Its id is its index in the history. */
struct fate {
	struct block_header header;
	u64 age; /* the tier's odometer, just before */
	bool flushed;
};

struct driver {
	struct emulated *device;
	struct tiered_ring *ring;
	struct sink_traits traits;
	GArray *history;      /* of struct fate */
	size_t unflushed;     /* the first block since the last flush or opening */
	u32 sequences[2];     /* the next, of the detail and of the logbook */
	u32 segment_sequence; /* where the detail's latest segment starts */
	u64 segment_bytes[2];
	u64 odometers[2]; /* how much of its share each stream has used up */
	u64 travelled;
};

/* Where a block was found; a bit for each. */
enum {
	FOUND_PLAIN = 1,
	FOUND_PINNED = 2,
};

static inline struct fate *fate_of(const struct driver *driver, size_t id)
{
	return &g_array_index(driver->history, struct fate, id);
}

/* It takes @device over. */
void driver_init(struct driver *driver, struct emulated *device);
void driver_free(struct driver *driver);
/* Starts a recording, as the sink does. */
void driver_open(struct driver *driver);
/* Returns the block's id. */
u32 driver_put(struct driver *driver, enum block_tier tier, u32 payload_size);
void driver_flush(struct driver *driver);
/* Writes so much detail that all which is there now is overwritten. */
void driver_lap(struct driver *driver);
/*
 * For each id, where it is in @bytes; the caller frees it. Fails the test if a block is not what
 * was written under its recording, stream and sequence, by which a reader tells copies apart.
 */
u8 *driver_find(const struct driver *driver, const u8 *bytes, size_t size);
/*
 * The same as the host reads it, which must give no block twice; one that is pinned is only that.
 * With @is_whole it must find no damage.
 */
u8 *driver_read(const struct driver *driver, const u8 *bytes, size_t size, bool is_whole);
