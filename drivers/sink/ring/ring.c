/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring.h"

#define SEGMENTS_PER_RING 16
#define SEGMENT_MIN	  (16 * KIB)
#define SEGMENT_MAX	  (4 * MIB)
#define RESTART_BYTES	  (64 * KIB)

enum padding {
	PAD_NONE,
	PAD_UNIT,
	PAD_LAP, /* to the medium's end, which must be less than a block away */
};

void ring_describe(u64 size, struct sink_traits *traits)
{
	u64 segment = max(size / SEGMENTS_PER_RING, SEGMENT_MIN);

	traits->capacity = size;
	traits->payload_size = BLOCK_PAYLOAD_MAX;
	traits->restart_bytes = RESTART_BYTES;
	traits->segment_bytes = min(segment, SEGMENT_MAX);
}

void ring_resume(struct ring *ring, const struct medium *medium, u64 offset)
{
	memset(ring, 0, offsetof(struct ring, pending));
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
		error = count_failure(ring, &ring->write_failures, error);
		if (error)
			return error;
	}
	return fail(EIO, "'%s' has no good erase block left", medium->name);
}

/* Moves on to the next erase unit, or to the start. */
static int pass_limit(struct ring *ring)
{
	ring->travelled += ring->limit - ring->offset;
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

	if (!medium_is_flash(ring->medium) || written >= ring->pending_size) {
		ring->offset = end;
		ring->pending_size = ring->pending_written = 0;
		return;
	}
	for (;; retired += block_size(&header)) {
		memcpy(&header, ring->pending + retired, sizeof(header));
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
		} else if (medium_is_flash(medium)) {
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
		error = count_failure(ring, &ring->write_failures, error);
		if (!IS_ENABLED(CONFIG_RING_RECOVERY) || error)
			return error;
		error = relocate(ring, end);
		if (padding == PAD_LAP)
			padding = PAD_UNIT;
	} while (!error);
	return error;
}

static int flush_padded(struct ring *ring, enum padding padding)
{
	const struct medium *medium = ring->medium;
	int error = drain(ring, padding);

	if (error || !medium->sync || ring->synced_at == ring->travelled)
		return error;
	ring->synced_at = ring->travelled;
	error = medium->sync(medium);
	if (error)
		return count_failure(ring, &ring->sync_failures, error);
	ring->sync_failures = 0;
	return 0;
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
	/* Where nothing is erased, pad to the very end, or blocks of old laps would linger there.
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
	memcpy(ring->pending + ring->pending_size, block, size);
	ring->pending_size += size;

	/* ring_survey() relies on both of these flushes. */
	if (ring->lap_started ||
	    (ring->medium->sync && ring->travelled - ring->synced_at >= RING_UNSYNCED_MAX)) {
		ring->lap_started = false;
		return ring_flush(ring);
	}
	return drain(ring, PAD_NONE);
}

size_t ring_make_label(struct block *label)
{
	label->header = (struct block_header){ .flags = BLOCK_RING };
	return block_seal(label);
}

int ring_label(struct ring *ring, const struct medium *medium)
{
	struct block label;

	ring_resume(ring, medium, 0);
	ring->lap_started = true;
	return ring_write(ring, &label, ring_make_label(&label));
}
