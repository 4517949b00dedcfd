/* SPDX-License-Identifier: MIT */
/*
 * The ring: a circular log of blocks on a medium, with no header or index to keep up to date.
 *
 * Blocks follow each other with no gaps, but that a flush pads to the write unit, and that none
 * crosses the end of an erase unit or of the medium. A new ring holds only its label: an empty
 * block of recording 0. The caller owns the storage. Errors are reported; those that are returned
 * are final. After any other the blocks concerned are written again further on, or data_lost is
 * set.
 */
#pragma once

#include "core/recorder/sink.h"
#include "drivers/sink/ring/ring_scan.h"

#define RING_SIZE_MIN	  (64 * KIB)
#define RING_SIZE_MAX	  BIT(40)
#define RING_SIZE_DEFAULT (16 * MIB)
#define RING_SEGMENT_MIN  (16 * KIB)
#define RING_SEGMENT_MAX  (4 * MIB)
#define RAM_FLUSH_TIME	  (20 * NSEC_PER_MSEC)

/* A block that is partly written, less than a unit of others, a new one, and the padding. */
#define RING_PENDING_MAX(write_unit) (2 * BLOCK_MAX + 2 * (write_unit))

struct ring {
	struct ring_state found; /* by opening it; all zero if that made the ring */
	const struct medium *medium;
	/* For one tier of a ring: moves on from the limit, in place of going round the medium. */
	int (*advance)(struct ring *ring);
	bool whole_units; /* as on flash, a unit that is partly filled waits for a flush */
	u64 offset;	  /* of the pending blocks, which are those not wholly written */
	u64 limit;	  /* the end of the erase unit or the medium */
	u64 travelled;	  /* bytes used up so far, whether by blocks or padding */
	u64 synced_at;	  /* as travelled */
	u32 pending_size, pending_written;
	u8 write_failures, sync_failures;
	bool lap_started;
	bool data_lost; /* a sync has failed; the owner clears it */
	u8 pending[RING_PENDING_MAX(WRITE_UNIT_MAX)];
};

/* Goes on at @offset, which is ring_scan()'s end. */
void ring_resume(struct ring *ring, const struct medium *medium, u64 offset);
/* Starts a ring on a blank medium. */
int ring_label(struct ring *ring, const struct medium *medium);
/* Ends what an opened ring holds of version 1 with a guard, so that mote 0.1 refuses the ring. */
int ring_guard(struct ring *ring);
int ring_refuse_too_new(const struct medium *medium);
int ring_write(struct ring *ring, const struct block *block, size_t size);
int ring_flush(struct ring *ring);
/* Makes durable what has been written, which is not what is pending. */
int ring_sync(struct ring *ring);
/* Reports @error. Returns 0 if it is worth going on. */
int ring_count_write_failure(struct ring *ring, int error);

/* Sets the sizes of blocks, restarts and segments for a ring of @size bytes. */
void ring_describe(u64 size, struct sink_traits *traits);

/*
 * Open a ring on a file or a device that is open for writing, making one if there is none.
 * They return the new recording's number in @recording. A ring that is found to have tiers is
 * only given its size, and must not be written through @ring.
 */
int ring_open_file(struct ring *ring, struct medium *medium, u64 size, u32 *recording);
int ring_open_device(struct ring *ring, const struct medium *medium, bool may_format,
		     u32 *recording);
/* What a write leaves in a file that has just been emptied. */
bool ring_starts_with_hole(const struct medium *medium);
/* Says that the file was truncated, and gives it @size bytes again. */
int ring_restore_size(struct medium *medium, u64 size);
/* Syncing a file does not promise that its name is on the disk. This is silent. */
int ring_sync_folder(const char *path);
/* Destroys all that a device holds, and starts a ring on it. */
int ring_format(struct ring *ring, const struct medium *medium);
