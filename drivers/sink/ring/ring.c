/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring.h"

#define SEGMENTS_PER_RING 16
#define RESTART_BYTES	  (64 * KIB)

enum padding {
	PAD_NONE,
	PAD_UNIT,
	PAD_LAP, /* to the medium's end, which must be less than a block away */
};

void ring_describe(u64 size, struct sink_traits *traits)
{
	u64 segment = max(size / SEGMENTS_PER_RING, RING_SEGMENT_MIN);

	traits->capacity = size;
	traits->payload_size = BLOCK_PAYLOAD_MAX;
	traits->restart_bytes = RESTART_BYTES;
	traits->segment_bytes = min(segment, RING_SEGMENT_MAX);
}

void ring_resume(struct ring *ring, const struct medium *medium, u64 offset)
{
	memset(&ring->medium, 0, offsetof(struct ring, pending) - offsetof(struct ring, medium));
	ring->medium = medium;
	ring->offset = offset;
	ring->limit = medium_is_flash(medium) ? offset : medium->size;
}

/* Returns 0 if it is worth going on. Of a run of errors, the first and the last are reported. */
static int count_failure(const struct ring *ring, u8 *failures, int error)
{
	bool final = ++*failures >= RING_FAILURES_MAX;

	if (!IS_ENABLED(CONFIG_RING_RECOVERY))
		return fail(-error, "cannot write to '%s': %m", ring->medium->name);

	if (final || *failures == 1)
		fail(-error, "cannot write to '%s': %m; %s", ring->medium->name,
		     final ? "giving up" : "going on");
	return final ? error : 0;
}

int ring_count_write_failure(struct ring *ring, int error)
{
	return count_failure(ring, &ring->write_failures, error);
}

static bool takes_whole_units(const struct ring *ring)
{
	return medium_is_flash(ring->medium) ||
	       (IS_ENABLED(CONFIG_RING_TIERS) && ring->whole_units);
}

static int erase_next(struct ring *ring)
{
	const struct medium *medium = ring->medium;

	for (u64 tried = 0; tried < medium->size; tried += medium->erase_unit) {
		int error;

		if (ring->limit == medium->size)
			ring->limit = 0;
		ring->lap_started |= !ring->limit;
		ring->offset = ring->limit;
		ring->limit += medium->erase_unit;
		if (medium->is_bad(medium, ring->offset))
			continue;
		error = medium->erase(medium, ring->offset);
		if (!error)
			return 0;
		error = ring_count_write_failure(ring, error);
		if (error)
			return error;
	}
	return fail(EIO, "'%s' has no good erase block left", medium->name);
}

/* Moves on to the next erase unit, or to the start. */
static int pass_limit(struct ring *ring)
{
	ring->travelled += ring->limit - ring->offset;
	if (IS_ENABLED(CONFIG_RING_TIERS) && ring->advance)
		return ring->advance(ring);
	if (medium_is_flash(ring->medium))
		return erase_next(ring);
	ring->offset = 0;
	ring->lap_started = true;
	return 0;
}

/* Finds another place for the pending blocks, past a write that failed and ended at @end. */
static int relocate(struct ring *ring, u64 end)
{
	ring->pending_written = 0;
	ring->offset = ALIGN_UP(end, medium_write_unit(ring->medium));
	if (medium_is_flash(ring->medium) || ring->offset + ring->pending_size > ring->limit)
		return pass_limit(ring);
	return 0;
}

/* Forgets the blocks that lie wholly before @end. */
static void retire(struct ring *ring, u64 end)
{
	u32 written = end - ring->offset, retired = 0;
	struct block_header header;

	if (!takes_whole_units(ring) || written >= ring->pending_size) {
		ring->offset = end;
		ring->pending_size = ring->pending_written = 0;
		return;
	}
	for (;; retired += block_size(&header)) {
		block_header_load(&header, ring->pending + retired);
		if (retired + block_size(&header) > written)
			break;
	}
	ring->offset += retired;
	ring->pending_size -= retired;
	ring->pending_written = written - retired;
	memmove(ring->pending, ring->pending + retired, ring->pending_size);
}

/*
 * Writes the pending blocks. Without padding, flash is given only whole pages; other media take it
 * all, so that kill -9 leaves no half block.
 */
static int drain(struct ring *ring, enum padding padding)
{
	const struct medium *medium = ring->medium;
	int error;

	do {
		u64 start = ring->offset + ring->pending_written;
		u64 end = ring->offset + ring->pending_size;

		if (padding != PAD_NONE) {
			size_t blank = (padding == PAD_LAP ?
						ring->limit :
						ALIGN_UP(end, medium_write_unit(medium))) -
				       end;

			memset(ring->pending + ring->pending_size, medium_blank(medium), blank);
			end += blank;
		} else if (takes_whole_units(ring)) {
			end -= end % medium_write_unit(medium);
		}
		if (end <= start)
			return 0;

		ring->travelled += end - start;
		error = medium->write(medium, start, ring->pending + ring->pending_written,
				      end - start);
		if (!error) {
			ring->write_failures = 0;
			retire(ring, end);
			return 0;
		}
		error = ring_count_write_failure(ring, error);
		if (!IS_ENABLED(CONFIG_RING_RECOVERY) || error)
			return error;
		error = relocate(ring, end);
		if (padding == PAD_LAP)
			padding = PAD_UNIT;
	} while (!error);
	return error;
}

int ring_sync(struct ring *ring)
{
	const struct medium *medium = ring->medium;
	int error;

	if (!medium->sync || ring->synced_at == ring->travelled)
		return 0;
	ring->synced_at = ring->travelled;
	error = medium->sync(medium);
	if (!error) {
		ring->sync_failures = 0;
		return 0;
	}
	/* The kernel has marked the pages clean, so a later sync that succeeds proves nothing. */
	ring->data_lost = true;
	return count_failure(ring, &ring->sync_failures, error);
}

static int flush_padded(struct ring *ring, enum padding padding)
{
	return drain(ring, padding) ?: ring_sync(ring);
}

int ring_flush(struct ring *ring)
{
	return flush_padded(ring, PAD_UNIT);
}

static bool has_room(const struct ring *ring, size_t size)
{
	return ring->offset + ring->pending_size + size <= ring->limit;
}

static int make_room(struct ring *ring, size_t size)
{
	/*
	 * Where nothing is erased, pad to the very end, or blocks of old laps would linger there.
	 */
	int error = flush_padded(ring, medium_is_flash(ring->medium) ? PAD_UNIT : PAD_LAP);

	/* A failed write may have moved it on already. */
	return error || has_room(ring, size) ? error : pass_limit(ring);
}

int ring_write(struct ring *ring, const struct block *block, size_t size)
{
	int error = has_room(ring, size) ? 0 : make_room(ring, size);

	if (error)
		return error;
	block_store(ring->pending + ring->pending_size, block, size);
	ring->pending_size += size;

	/* ring_scan() relies on both of these flushes. */
	if (ring->lap_started ||
	    (ring->medium->sync && ring->travelled - ring->synced_at >= RING_UNSYNCED_MAX)) {
		ring->lap_started = false;
		return ring_flush(ring);
	}
	return drain(ring, PAD_NONE);
}

int ring_label(struct ring *ring, const struct medium *medium)
{
	struct block label;

	ring_resume(ring, medium, 0);
	ring->lap_started = true;
	return ring_write(ring, &label, ring_make_label(&label));
}

int ring_guard(struct ring *ring)
{
	struct ring_state *found = &ring->found;
	struct block guard;
	int error;

	if (found->has_tiers || found->newest.version != 1 || block_is_guard(&found->newest))
		return 0;
	guard.header = (struct block_header){ .version = 1,
					      .recording = found->newest.recording,
					      .sequence = found->newest.sequence + 1 };
	error = ring_write(ring, &guard, block_seal(&guard)) ?: ring_flush(ring);
	found->end = ring->offset;
	return error;
}

int ring_refuse_too_new(const struct medium *medium)
{
	return fail(EPROTONOSUPPORT,
		    "a later mote has written to '%s'\nsave and erase it, or record elsewhere",
		    medium->name);
}
