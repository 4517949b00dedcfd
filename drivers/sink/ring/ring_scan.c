/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "drivers/sink/ring/slots.h"

#define PROBES	    32
#define PROBE_REACH (2 * BLOCK_MAX)
#define SECTOR	    512
/* Of a label's 160 bits, more than 30 differ from any run of one byte. */
#define LABEL_FLIPS_MAX 8

void walk_start(struct walk *walk, const struct medium *medium, u64 offset, u64 reach)
{
	walk->medium = medium;
	walk->offset = offset;
	walk->reach = (s64)reach;
	walk->header = (struct block_header){};
	walk->window_offset = 0;
	walk->window_size = 0;
	walk->met_later_version = false;
}

/* An unreadable sector must not take its neighbours with it. */
static void read_window(struct walk *walk)
{
	const struct medium *medium = walk->medium;

	if (!medium->read(medium, walk->offset, walk->window, walk->window_size))
		return;
	for (size_t at = 0, size; at < walk->window_size; at += size) {
		size = min(SECTOR - (walk->offset + at) % SECTOR, walk->window_size - at);
		if (medium->read(medium, walk->offset + at, walk->window + at, size))
			memset(walk->window + at, 0, size);
	}
}

/* Makes the window hold any block that starts at the offset. Returns the bytes from there on. */
static size_t load(struct walk *walk)
{
	const struct medium *medium = walk->medium;
	u64 limit = medium->size;
	u64 window_end = walk->window_offset + walk->window_size;

	if (walk->offset >= walk->window_offset && walk->offset + BLOCK_MAX <= window_end)
		return window_end - walk->offset;

	walk->offset = medium_skip_bad(medium, walk->offset);
	if (walk->offset >= medium->size)
		walk->offset = medium_skip_bad(medium, 0);
	if (medium_is_flash(medium)) {
		u64 next = ALIGN_UP(walk->offset + 1, medium->erase_unit);

		/* In a ring that was written through mtdblock, blocks go on into the next unit. */
		if (next < limit)
			limit = medium->is_bad(medium, next) ? next : next + medium->erase_unit;
		limit = min(limit, medium->size);
	}
	walk->window_offset = walk->offset;
	walk->window_size = min(limit - walk->offset, sizeof(walk->window));
	read_window(walk);
	return walk->window_size;
}

bool walk_next(struct walk *walk)
{
	size_t available;

	while (walk->reach > 0 && (available = load(walk))) {
		const u8 *at = walk->window + (walk->offset - walk->window_offset);
		int size = block_check(at, available, &walk->header);
		size_t step = size;

		walk->met_later_version |= size == -EPROTONOSUPPORT;
		if (size < 0) {
			const u8 *mark = memchr(at + 1, (u8)BLOCK_SYNC, available - 1);

			step = mark ? (size_t)(mark - at) : available;
		}
		walk->offset += step;
		walk->reach -= (s64)step;
		if (size > 0) {
			walk->block = at;
			return true;
		}
	}
	return false;
}

static void take_head(struct ring_state *state, const struct slot_head *head)
{
	state->slot_size = head->slot_size;
	state->tiered_size = head->ring_size;
}

static bool take_if_newer(struct ring_state *state, const struct walk *walk)
{
	struct slot_head head;

	state->has_tiers |= block_tier(walk->header.flags) != BLOCK_DETAIL;
	if (IS_ENABLED(CONFIG_RING_TIERS) &&
	    slot_head_parse(walk->medium, walk_block_offset(walk), walk->block, &head))
		take_head(state, &head);
	if (state->found && !block_is_newer(&walk->header, &state->newest))
		return false;
	state->found = true;
	state->newest = walk->header;
	state->end = walk->offset;
	return true;
}

/*
 * From any block on, blocks get newer up to the newest, with no hole longer than @hole. So the walk
 * at the end is what is right, and the probes before it only make it short.
 */
static void find_newest(struct walk *walk, const struct medium *medium, struct ring_state *state)
{
	u64 unit = medium_is_flash(medium) ? medium->erase_unit : BLOCK_MAX;
	u64 hole = RING_UNSYNCED_MAX + (RING_FAILURES_MAX + 1) * unit;

	/* A file that was truncated under its writer may have blocks only at its end. */
	if (medium->size > hole) {
		walk_start(walk, medium, medium->size - PROBE_REACH, PROBE_REACH);
		if (walk_next(walk))
			take_if_newer(state, walk);
	}
	for (u64 span = medium->size; span > hole; span /= PROBES) {
		u64 offset = state->end;

		for (int i = 0; i < PROBES; i++, offset += span / PROBES) {
			if (offset >= medium->size)
				offset -= medium->size;
			walk_start(walk, medium, offset, PROBE_REACH);
			if (walk_next(walk))
				take_if_newer(state, walk);
		}
	}
	hole = min(hole, medium->size);
	walk_start(walk, medium, state->end, hole);
	/* Sequence numbers wrap, so among foreign blocks "newer" can go round for ever. */
	for (u64 walked = 0; walked < 2 * medium->size && walk_next(walk);) {
		if (take_if_newer(state, walk)) {
			walked += hole - walk->reach;
			walk->reach = (s64)hole;
		}
	}
	state->is_too_new = walk->met_later_version;
}

size_t ring_make_label(struct block *label)
{
	label->header = (struct block_header){ .flags = BLOCK_RING };
	return block_seal(label);
}

static bool resembles_label(const struct block_header *header)
{
	struct block label;
	u8 found[sizeof(*header)];
	int flips = 0;

	memcpy(found, header, sizeof(found));
	ring_make_label(&label);
	for (size_t i = 0; i < sizeof(*header); i++)
		for (u8 bits = found[i] ^ ((u8 *)&label)[i]; bits; bits &= bits - 1)
			flips++;
	return flips <= LABEL_FLIPS_MAX;
}

/*
 * Whether all is as in a ring but for its first block. The writer flushes after that one, so the
 * second starts a write unit, and the third follows it with only padding in between. An archive or
 * a file system puts a ring elsewhere, or its own headers between the ring's pages.
 */
static bool lacks_only_first_block(struct walk *walk, const struct medium *medium, u64 start,
				   const struct ring_state *state)
{
	u32 unit = medium_write_unit(medium);
	u64 end;

	walk_start(walk, medium, start, ALIGN_UP(BLOCK_MAX, unit) + 1);
	if (!walk_next(walk) || !walk->header.recording)
		return false;
	if (unit >= SECTOR)
		return walk_block_offset(walk) % unit == 0;
	if (!block_is_newer(&state->newest, &walk->header))
		return true;
	end = ALIGN_UP(walk->offset, unit);
	walk->reach = unit;
	return walk_next(walk) && walk_block_offset(walk) <= end;
}

/*
 * A ring starts with a block, unless that is damaged. The writer syncs before and after it
 * replaces that one, so if a power cut has torn it, the newest block is the last that fits.
 */
static bool is_ring(struct walk *walk, const struct medium *medium, const struct ring_state *state)
{
	u64 start = medium_skip_bad(medium, 0);
	struct block_header first = {};

	if (start + sizeof(first) <= medium->size)
		medium->read(medium, start, &first, sizeof(first));
	block_header_swap(&first);
	/* Its only block is damaged, or cut short with the file. */
	if (!state->found)
		return resembles_label(&first) ||
		       (first.sync == BLOCK_SYNC && first.version - 1u < FORMAT_VERSION &&
			(first.flags & BLOCK_RING) && block_size(&first) > medium->size);
	if (!(state->newest.flags & BLOCK_RING || block_is_guard(&state->newest)) ||
	    (block_tier(first.flags) == BLOCK_RING_STATE && first.sequence == RING_COPY))
		return false;
	return first.sync == BLOCK_SYNC ||
	       medium_skip_bad(medium, state->end) + BLOCK_MAX > medium->size ||
	       lacks_only_first_block(walk, medium, start, state);
}

/* A truncated file has its heads elsewhere than its size suggests; find_newest() meets those. */
static bool find_head(const struct medium *medium, struct ring_state *state)
{
	u32 step = slot_size_for(medium->size, medium->erase_unit);
	struct slot_head head;

	for (u64 at = 0; at < medium->size && !state->slot_size; at += step)
		if (slot_head_read(medium, at, &head))
			take_head(state, &head);
	return state->slot_size;
}

void ring_scan(const struct medium *medium, struct ring_state *state)
{
	/* On flash, what follows the newest block may have been half programmed. */
	u32 unit = medium_is_flash(medium) ? medium->erase_unit : medium_write_unit(medium);
	struct walk walk;

	*state = (struct ring_state){};
	if (!IS_ENABLED(CONFIG_RING_TIERS) || !find_head(medium, state))
		find_newest(&walk, medium, state);
	if (IS_ENABLED(CONFIG_RING_TIERS) && state->slot_size) {
		state->found = state->is_ring = state->has_tiers = true;
		return;
	}
	state->end = ALIGN_UP(state->end, unit);
	state->is_ring = is_ring(&walk, medium, state);
}
