// SPDX-License-Identifier: MIT
#include "drivers/sink/ring/slots.h"

#include <string.h>

/* Slots are a 256th of the ring up to this size, and larger only to keep their number down. */
#define SLOTS_USUAL	256
#define SLOT_SIZE_USUAL (64 * KIB)
/* The rest of a block, padding, and a damaged block may come before the first good one. */
#define FIRST_BLOCK_REACH(write_unit) (2 * BLOCK_MAX + (write_unit))

u32 slot_size_for(u64 size, u32 erase_unit)
{
	u64 usual = min(max(size / SLOTS_USUAL, SLOT_SIZE_MIN), SLOT_SIZE_USUAL);

	return ALIGN_UP(max(usual, (size + SLOTS_MAX - 1) / SLOTS_MAX),
			erase_unit ?: FILE_WRITE_UNIT);
}

bool slot_head_parse(const struct medium *medium, u64 offset, const void *block,
		     struct slot_head *head)
{
	u32 unit = medium_is_flash(medium) ? medium->erase_unit : medium_write_unit(medium);
	struct block_header header;

	block_header_load(&header, block);
	if (block_tier(header.flags) != BLOCK_RING_STATE || header.sequence != RING_SLOT_HEAD ||
	    header.size != sizeof(*head))
		return false;
	slot_head_swap(memcpy(head, (const u8 *)block + sizeof(header), sizeof(*head)));
	return head->offset == offset && head->use < NR_TIERS && head->slot_size >= SLOT_SIZE_MIN &&
	       !(head->slot_size % unit) && head->ring_size / head->slot_size >= SLOTS_MIN &&
	       head->ring_size / head->slot_size <= SLOTS_MAX;
}

u32 slot_head_read(const struct medium *medium, u64 offset, struct slot_head *head)
{
	u8 block[sizeof(struct block_header) + sizeof(*head)];
	struct block_header header;

	offset = medium_skip_bad(medium, offset);
	if (offset + sizeof(block) > medium->size ||
	    medium->read(medium, offset, block, sizeof(block)) ||
	    block_check(block, sizeof(block), &header) < 0 ||
	    !slot_head_parse(medium, offset, block, head))
		return 0;
	return header.recording;
}

u32 slot_extent(const struct slots *slots, const struct slot *slot)
{
	u64 rest = slots->medium->size - slot_offset(slots, slot);

	return !slot->has_head && rest < 2ull * slots->size ? rest : slots->size;
}

void slot_walk_start(struct slot_walk *walk, const struct slots *slots, const struct slot *slot)
{
	walk->start = slot_offset(slots, slot);
	walk->end = walk->start + slot_extent(slots, slot);
	walk->first = slot->first;
	walk_start(&walk->walk, slots->medium, walk->start, walk->end - walk->start);
}

bool slot_walk_next(struct slot_walk *walk)
{
	return walk_next(&walk->walk) && walk_block_offset(&walk->walk) >= walk->start &&
	       walk_block_offset(&walk->walk) < walk->end;
}

bool slot_walk_is(const struct slot_walk *walk, enum block_tier tier)
{
	const struct block_header *header = &walk->walk.header;

	return block_tier(header->flags) == tier && header->size &&
	       !position_is_before(block_position(header), walk->first);
}

static bool starts_blank(const struct medium *medium, u64 offset)
{
	u8 start[sizeof(struct block_header)];

	return medium_is_blank(medium, offset, start, sizeof(start));
}

/* A slot of the detail that holds only the journal counts as the newest of its recording. */
static void infer_from_blocks(struct slots *slots, struct slot *slot)
{
	const struct block_header *header;
	struct slot_walk walk;

	slot_walk_start(&walk, slots, slot);
	walk.walk.reach = FIRST_BLOCK_REACH(medium_write_unit(slots->medium));
	for (header = &walk.walk.header; slot_walk_next(&walk); walk.walk.reach = slots->size) {
		enum block_tier tier = block_tier(header->flags);
		bool is_journal = tier == BLOCK_LOGBOOK && header->flags & BLOCK_CUT;

		slot->use = SLOT_DETAIL;
		slot->first = block_position(header);
		if (tier != BLOCK_RING_STATE && !is_journal && header->size) {
			slot->use = tier == BLOCK_LOGBOOK ? SLOT_LOGBOOK :
				    tier == BLOCK_PINNED  ? SLOT_INCIDENT :
							    SLOT_DETAIL;
			return;
		}
		slot->first.sequence = INT32_MAX;
	}
	slots->is_too_new |= walk.walk.met_later_version;
}

static void scan_slot(struct slots *slots, struct slot *slot)
{
	const struct medium *medium = slots->medium;
	u64 start = slot_offset(slots, slot), good = medium_skip_bad(medium, start);
	struct slot_head head;
	u32 recording;

	*slot = (struct slot){ .use = good < start + slots->size ? SLOT_FREE : SLOT_BAD };
	if (slot->use == SLOT_BAD)
		return;
	recording = slot_head_read(medium, good, &head);
	if (recording) {
		*slot = (struct slot){ head.serial, head.first, head.incident,
				       head.kind,   head.use,	.has_head = true };
		slots->serial = max(slots->serial, head.serial);
	} else if (!medium_is_flash(medium) || !starts_blank(medium, good)) {
		infer_from_blocks(slots, slot);
	}
	/* In a ring without tiers, the newest block may end in a slot that holds no other. */
	if (slot->use == SLOT_FREE && start && slot[-1].use == SLOT_DETAIL && !slot[-1].has_head &&
	    !starts_blank(medium, good))
		*slot = slot[-1];
	slots->recording = max(slots->recording, max(recording, slot->first.recording));
}

static void place_headless(const struct slots *slots, struct slot *slot)
{
	for (const struct slot *other = slots->table; other < slots->table + slots->count; other++)
		if (other->has_head && other->use == slot->use &&
		    !position_is_before(slot->first, other->first))
			slot->serial = max(slot->serial, other->serial);
}

void slots_scan(struct slots *slots, const struct medium *medium, const struct ring_state *state)
{
	slots->medium = medium;
	slots->size = state->slot_size ?: slot_size_for(medium->size, medium->erase_unit);
	slots->count = min(medium->size, state->tiered_size ?: medium->size) / slots->size;
	slots->serial = slots->recording = 0;
	slots->is_too_new = false;
	for (u32 i = 0; i < slots->count; i++)
		scan_slot(slots, &slots->table[i]);
	for (u32 i = 0; i < slots->count; i++)
		if (!slots->table[i].has_head && slots->table[i].use < NR_TIERS)
			place_headless(slots, &slots->table[i]);
}

u32 slots_count(const struct slots *slots, enum slot_use use)
{
	u32 count = 0;

	for (u32 i = 0; i < slots->count; i++)
		count += slots->table[i].use == use;
	return count;
}

static bool is_older(const struct slot *a, const struct slot *b)
{
	if (a->serial != b->serial)
		return a->serial < b->serial;
	if (a->has_head != b->has_head)
		return a->has_head;
	if (memcmp(&a->first, &b->first, sizeof(a->first)) != 0)
		return position_is_before(a->first, b->first);
	return a < b;
}

struct slot *slot_after(struct slots *slots, enum slot_use use, const struct slot *slot)
{
	struct slot *best = NULL;

	for (struct slot *each = slots->table; each < slots->table + slots->count; each++)
		if (each->use == use && (!slot || is_older(slot, each)) &&
		    (!best || is_older(each, best)))
			best = each;
	return best;
}

struct slot *slot_before(struct slots *slots, enum slot_use use, const struct slot *slot)
{
	struct slot *best = NULL;

	for (struct slot *each = slots->table; each < slots->table + slots->count; each++)
		if (each->use == use && (!slot || is_older(each, slot)) &&
		    (!best || is_older(best, each)))
			best = each;
	return best;
}

struct slot *slots_newest(struct slots *slots, enum slot_use use, u32 count)
{
	struct slot *slot = NULL, *older;

	while (count-- && (older = slot_before(slots, use, slot)))
		slot = older;
	return slot;
}
