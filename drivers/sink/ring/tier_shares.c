// SPDX-License-Identifier: MIT
/* How a ring with tiers is shared out, and what follows from that for the recorder. */
#include "core/lib/message.h"
#include "drivers/sink/ring/tiered_ring.h"

#define SHARES		32
#define LOGBOOK_SHARES	17
#define INCIDENT_SHARES 4
/* An incident starts with a segment, so these are shorter than in a ring without tiers. */
#define SEGMENTS_PER_TIER 64

static u32 share_of(u32 good_slots, enum slot_use use)
{
	u32 logbook = (good_slots * LOGBOOK_SHARES + SHARES / 2) / SHARES;
	u32 incidents = good_slots * INCIDENT_SHARES / SHARES;

	return use == SLOT_LOGBOOK  ? logbook :
	       use == SLOT_INCIDENT ? incidents :
				      good_slots - logbook - incidents;
}

u32 tier_share(const struct slots *slots, enum slot_use use)
{
	return share_of(slots->count - slots_count(slots, SLOT_BAD), use);
}

static u32 segment_for(u64 tier_bytes)
{
	return min(max(tier_bytes / SEGMENTS_PER_TIER, RING_SEGMENT_MIN), RING_SEGMENT_MAX);
}

u32 tier_segment_bytes(const struct slots *slots)
{
	return segment_for((u64)tier_share(slots, SLOT_DETAIL) * slots->size);
}

u32 slot_capacity(u32 slot_size, u32 erase_unit)
{
	return slot_size - (erase_unit ? slot_size / erase_unit : 1) * BLOCK_MAX;
}

/* One slot may just have been emptied. */
static u64 logbook_bytes(u32 good_slots, u32 slot_size, u32 erase_unit)
{
	return (u64)(share_of(good_slots, SLOT_LOGBOOK) - 1) * slot_capacity(slot_size, erase_unit);
}

void tiered_describe(const struct tiered_ring *self, struct sink_traits *traits)
{
	const struct slots *slots = &self->slots;
	const struct medium *medium = slots->medium;
	u64 detail_units = (u64)tier_share(slots, SLOT_DETAIL) * slots->size / medium->write_unit;

	traits->follows_unclean_end = self->found_unclean_end;
	traits->segment_bytes = tier_segment_bytes(slots);
	traits->logbook_bytes = logbook_bytes(slots->count - slots_count(slots, SLOT_BAD),
					      slots->size, medium->erase_unit);
	traits->logbook_segment_bytes = segment_for(traits->logbook_bytes);
	/*
	 * While there is little detail, the journal alone would overwrite the start of its segment.
	 */
	if (!self->detail_in_ram)
		traits->segment_time = min(detail_units / 2, UINT32_MAX) * NSEC_PER_SEC;
	else if (medium->write_unit > FILE_WRITE_UNIT)
		traits->flush_time = RAM_DETAIL_FLUSH_TIME * (medium->write_unit / FILE_WRITE_UNIT);
}

u64 ring_logbook_bytes(u64 size, u32 erase_unit)
{
	u32 slot_size = slot_size_for(size, erase_unit);
	u64 bytes;

	if (size / slot_size < SLOTS_MIN)
		return 0;
	bytes = logbook_bytes(size / slot_size, slot_size, erase_unit);
	/* The oldest segment cannot be read once its start is overwritten. */
	return bytes - segment_for(bytes);
}

u64 ring_size_for_logbook(u64 bytes, u32 erase_unit)
{
	u64 size = TIERED_SIZE_MIN;

	while (size < RING_SIZE_MAX && ring_logbook_bytes(size, erase_unit) < bytes)
		size += size < MIB ? TIERED_SIZE_MIN : MIB;
	return size;
}

int ring_check_logbook(const struct sink_settings *settings, u64 size, u32 erase_unit, bool exists)
{
	u64 bytes = max(settings->logbook_bytes, 1), least;
	const char *path = settings->path, *unit;

	if (ring_logbook_bytes(size, erase_unit) >= bytes)
		return 0;
	least = ring_size_for_logbook(bytes, erase_unit);
	unit = least < MIB ? "K" : "M";
	least /= least < MIB ? KIB : MIB;
	if (!exists)
		return misuse("a ring of %llu KiB is too small for this logbook\n"
			      "give --size %llu%s, or a shorter --keep",
			      size / KIB, least, unit);
	return misuse("'%s' has %llu KiB, and this logbook needs a ring of %llu%s\n"
		      "keep less, or move it: mote send %s -o LARGER --size %llu%s",
		      path, size / KIB, least, unit, path, least, unit);
}
