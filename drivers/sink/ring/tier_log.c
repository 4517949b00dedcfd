// SPDX-License-Identifier: MIT
/* One tier's log: which slot it takes next, and how it begins one or goes on in one. */
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/tiered_ring.h"

/* NOR takes single bytes, but may program this many at once. */
#define NOR_BUFFER 512

static enum slot_use use_of(const struct tier_log *log)
{
	return log - log->owner->logs;
}

/*
 * On flash, a full logbook takes a slot of the detail, which then takes the logbook's oldest. So
 * the slots that are erased most often move round the chip.
 */
static struct slot *choose_slot(struct tiered_ring *self, enum slot_use use)
{
	struct slots *slots = &self->slots;
	u32 logbook = slots_count(slots, SLOT_LOGBOOK) +
		      (use == SLOT_LOGBOOK && !medium_is_flash(slots->medium));
	bool keeps_to_share = use == SLOT_DETAIL && self->detail_in_ram &&
			      slots_count(slots, use) >= tier_share(slots, use);
	struct slot *slot;

	if (logbook > tier_share(slots, SLOT_LOGBOOK))
		return slot_after(slots, SLOT_LOGBOOK, NULL);
	slot = keeps_to_share ? NULL : slot_after(slots, SLOT_FREE, NULL);
	slot = slot ?: slot_after(slots, SLOT_DETAIL, NULL);
	/* Only a ring that mote has not written can have nothing else. */
	return slot ?: slot_after(slots, SLOT_INCIDENT, NULL);
}

static int zero_unit(struct ring *ring, u64 offset, size_t size)
{
	const struct medium *medium = ring->medium;
	u8 unit[FILE_WRITE_UNIT];

	if (medium_is_blank(medium, offset, unit, size))
		return 0;
	ring->travelled += size;
	return medium->write(medium, offset, memset(unit, 0, size), size);
}

/* The head goes last, so that what a power cut leaves is still known for what it is. */
int tier_log_free_slot(struct tier_log *log, struct slot *slot)
{
	const struct slots *slots = &log->owner->slots;
	const struct medium *medium = slots->medium;
	u32 unit = medium_is_flash(medium) ? medium->erase_unit : FILE_WRITE_UNIT;
	u64 start = slot_offset(slots, slot);
	int error = 0;

	for (u32 left = slot_extent(slots, slot), size; left && !error; left -= size) {
		u64 at;

		size = left % unit ?: unit;
		at = start + left - size;
		if (medium_is_flash(medium)) {
			error = medium->is_bad(medium, at) ? 0 : medium->erase(medium, at);
			continue;
		}
		error = at == start && slot->use == SLOT_INCIDENT ? ring_sync(&log->ring) : 0;
		if (error)
			return error;
		error = zero_unit(&log->ring, at, size);
	}
	*slot = (struct slot){ .use = error ? SLOT_BAD : SLOT_FREE, .is_blank = true };
	if (error)
		return ring_count_write_failure(&log->ring, error);
	return 0;
}

/*
 * Where nothing need be erased, a tier overwrites its own blocks as it gets to them. With the
 * detail in RAM it does so with another's too, as blanking would double the wear. What a ring
 * without tiers has left goes at once, as none of it may outlast its guard.
 */
static bool needs_blanking(const struct tiered_ring *self, const struct slot *slot,
			   enum slot_use use)
{
	return !slot->is_blank &&
	       (medium_is_flash(self->slots.medium) || use == SLOT_INCIDENT ||
		(slot->use == SLOT_DETAIL && !slot->has_head) ||
		(slot->use != use && slot->use != SLOT_FREE && !self->detail_in_ram));
}

static int take_slot(struct tier_log *log)
{
	struct tiered_ring *self = log->owner;
	struct slots *slots = &self->slots;
	enum slot_use use = use_of(log);
	int error;

	do {
		if (slots->count - slots_count(slots, SLOT_BAD) < GOOD_SLOTS_MIN) {
			fail(EIO, "'%s' has too few good blocks left", slots->medium->name);
			return -EIO;
		}
		error = use == SLOT_INCIDENT ? evict_for_one_slot(self) : 0;
		if (error)
			return error;
		log->slot = choose_slot(self, use);
		if (needs_blanking(self, log->slot, use))
			error = tier_log_free_slot(log, log->slot);
	} while (!error && log->slot->use == SLOT_BAD);
	return error;
}

/* After a failed write, pending blocks move to the new slot. */
static struct position first_position(const struct tier_log *log)
{
	bool is_detail = use_of(log) == SLOT_DETAIL;
	struct block_header header;

	for (u32 at = 0; at < log->ring.pending_size; at += block_size(&header)) {
		block_header_load(&header, log->ring.pending + at);
		if (is_detail ? block_tier(header.flags) == BLOCK_DETAIL :
				block_tier(header.flags) != BLOCK_RING_STATE)
			return block_position(&header);
	}
	return log->next;
}

static void put_head(struct tier_log *log)
{
	const struct slots *slots = &log->owner->slots;
	const struct slot *slot = log->slot;
	struct ring *ring = &log->ring;
	struct slot_head head = { ring->offset, slots->medium->size, slots->size,    slot->use,
				  slot->serial, slot->first,	     slot->incident, slot->kind };
	struct block block;
	size_t size;

	block.header = (struct block_header){ .version = FORMAT_VERSION,
					      .flags = BLOCK_RING | BLOCK_RING_STATE,
					      .size = sizeof(head),
					      .recording = slots->recording,
					      .sequence = RING_SLOT_HEAD };
	slot_head_swap(memcpy(block.payload, &head, sizeof(head)));
	size = block_seal(&block);
	memmove(ring->pending + size, ring->pending, ring->pending_size);
	block_store(ring->pending, &block, size);
	ring->pending_size += size;
}

/* Returns false if the slot has no room from @offset on. */
static bool go_to(struct tier_log *log, u64 offset)
{
	const struct slots *slots = &log->owner->slots;
	const struct medium *medium = slots->medium;
	u64 end = slot_offset(slots, log->slot) + slots->size;
	struct ring *ring = &log->ring;

	ring->offset = min(medium_skip_bad(medium, offset), end);
	ring->limit = medium_is_flash(medium) ?
			      min(ALIGN_UP(ring->offset + 1, medium->erase_unit), end) :
			      end;
	return ring->offset < end;
}

static int advance(struct ring *ring)
{
	struct tier_log *log = container_of(ring, struct tier_log, ring);
	struct tiered_ring *self = log->owner;
	struct open_incident *incident = &self->incident;
	enum slot_use use = use_of(log);
	int error;

	if (log->slot && go_to(log, ring->limit))
		return 0;
	/* Blocks whose write has failed get a slot all the same. */
	if (use == SLOT_INCIDENT && !incident->room && !ring->pending_size) {
		incident->is_open = false;
		return -ENOSPC;
	}
	error = take_slot(log);
	if (error)
		return error;
	*log->slot = (struct slot){ ++self->slots.serial, first_position(log), .use = use,
				    .has_head = true };
	if (use == SLOT_INCIDENT) {
		incident->room -= incident->room > 0;
		log->slot->incident = incident->number = incident->number ?: log->slot->serial;
		log->slot->kind = incident->kind;
	}
	self->journal_age += use == SLOT_DETAIL;
	go_to(log, slot_offset(&self->slots, log->slot));
	put_head(log);
	return 0;
}

void tier_log_start(struct tiered_ring *self, enum slot_use use)
{
	struct tier_log *log = &self->logs[use];

	ring_resume(&log->ring, self->slots.medium, 0);
	log->owner = self;
	log->slot = NULL;
	log->ring.limit = 0;
	log->ring.advance = advance;
	log->ring.whole_units = use == SLOT_LOGBOOK;
}

static u64 end_of_programmed(const struct medium *medium, u64 from, u64 end)
{
	u8 chunk[NOR_BUFFER];

	for (; end > from; end -= sizeof(chunk)) {
		u64 at = end - sizeof(chunk);

		if (!medium->is_bad(medium, at) &&
		    !medium_is_blank(medium, at, chunk, sizeof(chunk)))
			break;
	}
	return end;
}

/*
 * A new erase unit for each recording would let a loop of reboots empty the logbook. So on flash it
 * leaves out only one page, which a power cut may have half programmed though it reads as erased.
 */
void tier_log_resume(struct tier_log *log, struct slot *slot, u64 end)
{
	const struct slots *slots = &log->owner->slots;
	const struct medium *medium = slots->medium;

	if (medium_is_flash(medium))
		end = end_of_programmed(medium, end, slot_offset(slots, slot) + slots->size) +
		      max(medium->write_unit, NOR_BUFFER);
	log->slot = slot;
	go_to(log, ALIGN_UP(end, medium_write_unit(medium)));
}

int tier_log_write(struct tier_log *log, const struct block *block, size_t size)
{
	int error;

	log->next = block_position(&block->header);
	error = ring_write(&log->ring, block, size);
	log->next.sequence++;
	return error;
}
