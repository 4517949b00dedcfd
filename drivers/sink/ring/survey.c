/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "drivers/sink/ring/survey.h"

#define PROBES	    32
#define PROBE_REACH (2 * BLOCK_MAX)

void walk_start(struct walk *walk, const struct medium *medium, u64 offset, u64 reach)
{
	walk->medium = medium;
	walk->offset = offset;
	walk->reach = (s64)reach;
	walk->header = (struct block_header){};
	walk->window_offset = 0;
	walk->window_size = 0;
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
	if (medium_is_flash(medium))
		limit = min(limit, ALIGN_UP(walk->offset + 1, medium->erase_unit));
	walk->window_offset = walk->offset;
	walk->window_size = min(limit - walk->offset, sizeof(walk->window));
	if (medium->read(medium, walk->offset, walk->window, walk->window_size))
		memset(walk->window, 0, walk->window_size);
	return walk->window_size;
}

bool walk_next(struct walk *walk)
{
	size_t available;

	while (walk->reach > 0 && (available = load(walk))) {
		const u8 *at = walk->window + (walk->offset - walk->window_offset);
		int size = block_check(at, available, &walk->header);
		size_t step = size;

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

static bool take_if_newer(struct ring_state *state, const struct walk *walk)
{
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
}

/*
 * A ring starts with a block. The writer syncs before and after it replaces that one, so if a
 * power cut has torn it, the newest block is the last that fits.
 */
static bool is_ring(const struct medium *medium, const struct ring_state *state)
{
	struct block_header first;

	if (!(state->newest.flags & BLOCK_RING))
		return false;
	if (medium_skip_bad(medium, state->end) + BLOCK_MAX > medium->size)
		return true;
	return !medium->read(medium, medium_skip_bad(medium, 0), &first, sizeof(first)) &&
	       first.sync == BLOCK_SYNC;
}

void ring_survey(const struct medium *medium, struct ring_state *state)
{
	/* On flash, what follows the newest block may have been half programmed. */
	u32 unit = medium_is_flash(medium) ? medium->erase_unit : medium_write_unit(medium);
	struct walk walk;

	*state = (struct ring_state){};
	find_newest(&walk, medium, state);
	state->end = ALIGN_UP(state->end, unit);
	state->is_ring = is_ring(medium, state);
}
