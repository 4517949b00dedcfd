// SPDX-License-Identifier: MIT
/* Pinning: copying blocks of the detail into slots that the ring does not overwrite as it wraps. */
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/tiered_ring.h"

/* Before an unclean end it pins up to this many segments, so that one at least is whole. */
#define UNCLEAN_SEGMENTS 2
/* Where flushes are mostly padding, those bytes lie spread over this many times as much. */
#define UNCLEAN_SPREAD 8

/* The blocks of the newest recording's detail, from a position on, each once and in order. */
struct past {
	struct slots *slots;
	struct slot *slot;
	struct position from;
	struct slot_walk walk;
};

static void past_start(struct past *past, struct slots *slots, struct slot *slot,
		       struct position from)
{
	past->slots = slots;
	past->slot = slot;
	past->from = from;
	if (slot)
		slot_walk_start(&past->walk, slots, slot);
}

static const struct block_header *past_next(struct past *past)
{
	const struct block_header *header = &past->walk.walk.header;

	while (past->slot) {
		if (!slot_walk_next(&past->walk)) {
			past_start(past, past->slots,
				   slot_after(past->slots, SLOT_DETAIL, past->slot), past->from);
		} else if (slot_walk_is(&past->walk, BLOCK_DETAIL) &&
			   !position_is_before(block_position(header), past->from)) {
			past->from = (struct position){ header->recording, header->sequence + 1 };
			return header;
		}
	}
	return NULL;
}

/* The slot that holds @from, but none that pinning could itself take. */
static struct slot *first_slot(struct slots *slots, struct position from, u32 count)
{
	struct slot *slot = NULL, *older;

	count = min(count, tier_share(slots, SLOT_DETAIL) - 1);
	while (count-- && (older = slot_before(slots, SLOT_DETAIL, slot))) {
		slot = older;
		if (position_is_before(slot->first, from))
			break;
	}
	return slot;
}

static void say_cut(struct tiered_ring *self)
{
	if (!self->said_incident_is_cut && self->incident.kind != KIND_UNCLEAN_END) {
		say("'%s' has no room to pin all of an incident\n"
		    "use a larger ring, or a shorter --before or --after",
		    self->slots.medium->name);
		self->said_incident_is_cut = true;
	}
}

/* Pins from the first segment on after which at most @most bytes follow, or else from the last. */
static int pin_past(struct tiered_ring *self, struct position from, u32 slots_back, u64 most)
{
	struct slot *slot = first_slot(&self->slots, from, slots_back);
	const struct block_header *header;
	u64 left = 0, last_segment = 0;
	bool has_begun = false;
	struct block room;
	struct past past;
	int error = 0;

	for (past_start(&past, &self->slots, slot, from); (header = past_next(&past));) {
		left += block_size(header);
		last_segment = (header->flags & BLOCK_SEGMENT ? 0 : last_segment) +
			       block_size(header);
	}
	past_start(&past, &self->slots, slot, from);
	while (!error && self->incident.is_open && (header = past_next(&past))) {
		if (!has_begun &&
		    (left <= last_segment || (header->flags & BLOCK_SEGMENT && left <= most))) {
			has_begun = true;
			if (header->sequence != from.sequence)
				say_cut(self);
		}
		left -= min(block_size(header), left);
		if (has_begun)
			error = incident_add(
				self, block_view(past.walk.walk.block, block_size(header), &room),
				block_size(header));
	}
	return error;
}

static u64 room_in_bytes(const struct tiered_ring *self)
{
	return (u64)self->incident.room *
	       slot_capacity(self->slots.size, self->slots.medium->erase_unit);
}

int incident_open(struct tiered_ring *self, u32 kind)
{
	int error = incident_end(self);

	self->incident = (struct open_incident){ .is_open = true,
						 .kind = kind,
						 .room = eviction_room(&self->slots, kind) };
	return error;
}

int incident_begin(struct tiered_ring *self, u32 kind, u32 sequence)
{
	struct tier_log *detail = &self->logs[SLOT_DETAIL];
	struct position from = { self->slots.recording, sequence };
	int error = incident_open(self, kind);

	if (error || !self->is_started || sequence == INCIDENT_HAS_NO_PAST ||
	    !position_is_before(from, detail->next))
		return error;
	/* A quarter is left for what follows the trigger. */
	return ring_flush(&detail->ring) ?:
		       pin_past(self, from, SLOTS_MAX, room_in_bytes(self) / 4 * 3);
}

int incident_add(struct tiered_ring *self, const void *block, size_t size)
{
	struct block pinned;
	int error;

	if (!self->incident.is_open)
		return 0;
	memcpy(&pinned, block, size);
	pinned.header.flags |= BLOCK_PINNED;
	error = tier_log_write(&self->logs[SLOT_INCIDENT], &pinned, block_seal(&pinned));
	if (self->incident.is_open)
		return error;
	say_cut(self);
	return 0;
}

/* No two incidents share a slot, so that each can be evicted alone. */
int incident_end(struct tiered_ring *self)
{
	struct tier_log *log = &self->logs[SLOT_INCIDENT];
	int error = ring_flush(&log->ring);

	self->incident.is_open = false;
	log->slot = NULL;
	log->ring.limit = log->ring.offset;
	return error;
}

int incident_pin_unclean_end(struct tiered_ring *self)
{
	struct slots *slots = &self->slots;
	struct slot *last = slot_before(slots, SLOT_INCIDENT, NULL);
	u64 most = UNCLEAN_SEGMENTS * (tier_segment_bytes(slots) + BLOCK_MAX);
	int error = 0;

	while (last && !last->has_head)
		last = slot_before(slots, SLOT_INCIDENT, last);
	/* The last opening was cut short as it did this. */
	if (last && last->kind == KIND_UNCLEAN_END && last->first.recording == slots->recording)
		error = evict_incident(self, last);
	error = error ?: incident_open(self, KIND_UNCLEAN_END);
	if (!error)
		error = pin_past(self, (struct position){ slots->recording },
				 UNCLEAN_SPREAD * most / slots->size + 2,
				 min(most, room_in_bytes(self)));
	return error ?: incident_end(self);
}
