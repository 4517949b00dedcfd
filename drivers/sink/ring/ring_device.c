/* SPDX-License-Identifier: MIT */
/* Claiming a whole device for a ring: a partition, raw flash or reserved RAM. */
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring.h"

/*
 * Returns 1 if the device is erased, to zeros or to ones. A power cut may have left part of a
 * label: bits that differ from the erased state where the label's do. Its padding is blank too.
 * With @has_label, a damaged label is known to be there.
 */
static int is_erased(const struct medium *medium, bool has_label, u8 *chunk, size_t chunk_size)
{
	u64 first = medium_skip_bad(medium, 0);
	struct block label;
	size_t label_size = ring_make_label(&label);
	u8 blank = 0;

	block_header_swap(&label.header);
	for (u64 at = first; at < medium->size; at = medium_skip_bad(medium, at)) {
		u32 unit = medium_is_flash(medium) ? medium->erase_unit : chunk_size;
		size_t size = min(min(unit - at % unit, chunk_size), medium->size - at);
		int error = medium->read(medium, at, chunk, size);

		if (error)
			return fail(-error, "cannot read '%s': %m", medium->name);
		if (at == first) {
			blank = chunk[size - 1];
			for (size_t i = 0; i < label_size; i++)
				if (has_label ||
				    !((chunk[i] ^ blank) & ~(((u8 *)&label)[i] ^ blank)))
					chunk[i] = blank;
		}
		if ((blank != 0 && blank != 0xff) || chunk[0] != blank ||
		    memcmp(chunk, chunk + 1, size - 1) != 0)
			return 0;
		at += size;
	}
	return 1;
}

/* All of it must go: a ring file in an old file system would pass for newer blocks of this one. */
static int wipe(const struct medium *medium, u8 *chunk, size_t chunk_size)
{
	int error = 0;

	if (medium_is_flash(medium)) {
		/*
		 * An erase unit that fails is marked bad, or is reported when the ring gets there.
		 */
		for (u64 at = 0; at < medium->size; at += medium->erase_unit)
			if (!medium->is_bad(medium, at))
				medium->erase(medium, at);
		return 0;
	}
	memset(chunk, 0, chunk_size);
	for (u64 at = 0; at < medium->size && !error; at += chunk_size)
		error = medium->write(medium, at, chunk, min(chunk_size, medium->size - at));
	if (!error && medium->sync)
		error = medium->sync(medium);
	return error ? fail(-error, "cannot format '%s': %m", medium->name) : 0;
}

int ring_format(struct ring *ring, const struct medium *medium)
{
	int error = wipe(medium, ring->pending, sizeof(ring->pending));

	return error ? error : ring_label(ring, medium);
}

int ring_open_device(struct ring *ring, const struct medium *medium, bool may_format,
		     u32 *recording)
{
	struct ring_state state;
	int erased;

	if (medium->size < RING_SIZE_MIN)
		return fail(ENOSPC, "'%s' is too small: a ring needs %u bytes", medium->name,
			    RING_SIZE_MIN);
	ring_scan(medium, &state);
	ring->found = (struct ring_state){};
	if (state.is_too_new)
		return ring_refuse_too_new(medium);
	if ((state.is_ring && state.found) || (!IS_ENABLED(CONFIG_RING_TIERS) && state.has_tiers)) {
		ring->found = state;
		*recording = state.newest.recording + 1;
		ring_resume(ring, medium, state.end);
		return 0;
	}

	*recording = 1;
	if (may_format) {
		say("formatting '%s' (%llu bytes)", medium->name, medium->size);
		return ring_format(ring, medium);
	}
	erased = is_erased(medium, state.is_ring, ring->pending, sizeof(ring->pending));
	if (erased)
		return erased < 0 ? erased : ring_label(ring, medium);
	return fail(EEXIST,
		    "'%s' is neither erased nor a ring\n"
		    "--format-device destroys all that it holds",
		    medium->name);
}
