// SPDX-License-Identifier: MIT
#include "drivers/sink/ring/logbook_journal.h"

#include <string.h>

/* The journal is written anew after this many of the detail's slots, or this many bytes. */
#define JOURNAL_AGE_MAX	  4
#define JOURNAL_BYTES_MAX (256 * KIB)

/* The detail always has this many slots; on flash the logbook borrows one. */
static u32 least_detail_slots(const struct slots *slots)
{
	return tier_share(slots, SLOT_DETAIL) - medium_is_flash(slots->medium);
}

/* The old journal must last while the new one is written, which may take two slots. */
static u32 journal_age_max(const struct slots *slots)
{
	return max(min(min(JOURNAL_BYTES_MAX / slots->size, JOURNAL_AGE_MAX),
		       least_detail_slots(slots) - 2),
		   1);
}

struct slot *journal_first_slot(struct slots *slots)
{
	/* One more, as a slot without a head may be out of order. */
	return slots_newest(slots, SLOT_DETAIL,
			    min(journal_age_max(slots) + 3, least_detail_slots(slots)));
}

/* BLOCK_CUT tells a copy from the real thing, and a reader that what came before may be gone. */
int journal_extend(struct tiered_ring *self)
{
	const struct ring *logbook = &self->logs[SLOT_LOGBOOK].ring;
	struct block block;
	int error = 0;

	for (u32 at = 0; at < logbook->pending_size && !error; at += block_size(&block.header)) {
		block_header_load(&block.header, logbook->pending + at);
		if (block_tier(block.header.flags) != BLOCK_LOGBOOK ||
		    position_is_before(block_position(&block.header), self->journaled))
			continue;
		memcpy(block.payload, logbook->pending + at + sizeof(block.header),
		       block.header.size);
		block.header.flags |= BLOCK_CUT;
		self->journaled = block_position(&block.header);
		self->journaled.sequence++;
		error = ring_write(&self->logs[SLOT_DETAIL].ring, &block, block_seal(&block));
	}
	return error;
}

/* The detail may wrap many times while the logbook fills one write unit. */
int journal_renew(struct tiered_ring *self)
{
	if (!self->journal_age || self->journal_age < journal_age_max(&self->slots))
		return 0;
	self->journal_age = 0;
	self->journaled = (struct position){};
	return ring_sync(&self->logs[SLOT_LOGBOOK].ring) ?: journal_extend(self);
}

/*
 * After a power cut a later page may be there and an earlier one not, so it stops at the first gap.
 * All is durable before a slot or a recording is begun.
 */
struct position journal_needed_from(struct slots *slots)
{
	struct position end = {};
	struct slot_walk walk;

	for (struct slot *slot = slots_newest(slots, SLOT_LOGBOOK, 2); slot;
	     slot = slot_after(slots, SLOT_LOGBOOK, slot)) {
		if (slot->has_head)
			end = slot->first;
		for (slot_walk_start(&walk, slots, slot); slot_walk_next(&walk);) {
			const struct block_header *header = &walk.walk.header;

			if (!slot_walk_is(&walk, BLOCK_LOGBOOK) || header->flags & BLOCK_CUT)
				continue;
			if (header->recording > end.recording)
				end = (struct position){ header->recording };
			if (header->recording == end.recording && header->sequence == end.sequence)
				end.sequence++;
		}
	}
	return end;
}

static void start_slot(struct journal_reader *reader, struct slot *slot)
{
	reader->slot = slot;
	if (slot)
		slot_walk_start(&reader->walk, reader->slots, slot);
}

void journal_read(struct journal_reader *reader, struct slots *slots, struct position from)
{
	reader->slots = slots;
	reader->next = from;
	reader->has_later = false;
	start_slot(reader, journal_first_slot(slots));
}

/* It has blocks more than once, and a later one may come first. So it may take several passes. */
bool journal_next(struct journal_reader *reader, struct block *block)
{
	const struct walk *walk = &reader->walk.walk;

	while (reader->slot || reader->has_later) {
		struct position found;

		if (!reader->slot) {
			journal_read(reader, reader->slots,
				     position_is_before(reader->later, reader->next) ?
					     reader->next :
					     reader->later);
			continue;
		}
		if (!slot_walk_next(&reader->walk)) {
			start_slot(reader, slot_after(reader->slots, SLOT_DETAIL, reader->slot));
			continue;
		}
		found = block_position(&walk->header);
		if (block_tier(walk->header.flags) != BLOCK_LOGBOOK ||
		    position_is_before(found, reader->next))
			continue;
		if (!position_is_before(reader->next, found)) {
			block_load(block, walk->block, block_size(&walk->header));
			block->header.flags &= ~BLOCK_CUT;
			reader->next.sequence++;
			return true;
		}
		if (!reader->has_later || position_is_before(found, reader->later))
			reader->later = found;
		reader->has_later = true;
	}
	return false;
}
