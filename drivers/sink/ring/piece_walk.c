// SPDX-License-Identifier: MIT
#include "drivers/sink/ring/piece_walk.h"

#include "drivers/sink/ring/logbook_journal.h"

/* What the journal gives back after a power cut lies at most this many slots out of its order. */
#define SLOTS_OUT_OF_ORDER 2

static const enum slot_use uses[NR_CURSOR_TIERS] = { [CURSOR_DETAIL] = SLOT_DETAIL,
						     [CURSOR_LOGBOOK] = SLOT_LOGBOOK,
						     [CURSOR_PINNED] = SLOT_INCIDENT };

static int walk_plain(struct piece_walk *self)
{
	struct walk walk;
	int result = 0;

	walk_start(&walk, self->medium, self->state->end, self->medium->size);
	while (!result && walk_next(&walk))
		if (walk.header.size)
			result = self->visit(self, &walk);
	return result;
}

static bool begins_before_cursor(const struct piece_walk *self, const struct slot *slot)
{
	if (self->tier == CURSOR_PINNED)
		return slot->serial < self->cursor->slot;
	return slot->has_head && slot->first.recording &&
	       !position_is_before(self->cursor->last[self->tier].position, slot->first);
}

static struct slot *first_slot(struct piece_walk *self)
{
	struct slot *slot = NULL, *older;

	for (u32 before = 0; before < SLOTS_OUT_OF_ORDER &&
			     (older = slot_before(self->slots, uses[self->tier], slot));
	     slot = older)
		before += begins_before_cursor(self, older);
	return slot;
}

static int walk_slot(struct piece_walk *self, const struct slot *slot)
{
	bool is_journal = slot->use != uses[self->tier];
	struct slot_walk walk;
	const struct block_header *header = &walk.walk.header;
	int result = 0;

	self->slot = self->tier == CURSOR_PINNED ? slot->serial : 0;
	for (slot_walk_start(&walk, self->slots, slot); !result && slot_walk_next(&walk);)
		if (cursor_tier_of(header->flags) == self->tier &&
		    (is_journal || slot_walk_is(&walk, block_tier(header->flags))))
			result = self->visit(self, &walk.walk);
	return result;
}

static int walk_tiered(struct piece_walk *self)
{
	struct slots *slots = self->slots;
	u32 in_vain = 0;
	int result = 0;

	slots_scan(slots, self->medium, self->state);
	for (struct slot *slot = first_slot(self); slot && !result && in_vain <= SLOTS_OUT_OF_ORDER;
	     slot = slot_after(slots, uses[self->tier], slot)) {
		result = walk_slot(self, slot);
		in_vain += self->is_stuck;
	}
	if (self->tier != CURSOR_LOGBOOK || result)
		return result;
	slots_scan(slots, self->medium, self->state);
	for (struct slot *slot = journal_first_slot(slots); slot && !result;
	     slot = slot_after(slots, SLOT_DETAIL, slot))
		result = walk_slot(self, slot);
	return result;
}

int piece_walk(struct piece_walk *self)
{
	self->slot = 0;
	self->is_stuck = false;
	if (IS_ENABLED(CONFIG_RING_TIERS) && self->state->has_tiers)
		return walk_tiered(self);
	return self->tier == CURSOR_DETAIL ? walk_plain(self) : 0;
}
