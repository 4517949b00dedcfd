// SPDX-License-Identifier: MIT
/*
 * A copy of a ring with tiers: its detail, then its incidents, then its logbook, each oldest first.
 */
#include <string.h>

#include "drivers/sink/ring/logbook_journal.h"
#include "drivers/sink/ring/ring_copy.h"

struct tiered_copy {
	struct slots *slots;
	struct sink *sink;
	struct copy_result *result;
	u32 oldest_recording, newest_recording; /* of those copied */
};

static int begin_stream(struct sink *sink)
{
	struct block block;

	block.header = (struct block_header){ .version = FORMAT_VERSION,
					      .flags = BLOCK_RING_STATE,
					      .sequence = RING_COPY };
	return sink->write(sink, &block, block_seal(&block));
}

/* BLOCK_RING stays in a stream too: it tells the host that a tier's gaps are no damage. */
static int put(struct tiered_copy *copy, struct block *block)
{
	u32 recording = block->header.recording;
	int error = 0;

	if (copy->sink->traits.capacity)
		block->header.recording += copy->sink->traits.recording - 1;
	else if (!copy->result->recordings)
		error = begin_stream(copy->sink);
	copy->oldest_recording = min(copy->oldest_recording, recording);
	copy->newest_recording = max(copy->newest_recording, recording);
	copy->result->recordings = (int)(copy->newest_recording - copy->oldest_recording + 1);
	return error ?: copy->sink->write(copy->sink, block, block_seal(block));
}

static bool is_reused(const struct slots *slots, const struct slot *slot)
{
	struct slot_head head;

	if (!slot_head_read(slots->medium, slot_offset(slots, slot), &head))
		return slot->has_head;
	return head.serial != slot->serial;
}

static int copy_slot(struct tiered_copy *copy, const struct slot *slot, enum block_tier tier)
{
	bool is_gone = is_reused(copy->slots, slot);
	struct slot_walk walk;
	struct block block;
	int error = 0;

	for (slot_walk_start(&walk, copy->slots, slot);
	     !is_gone && !error && slot_walk_next(&walk);)
		if (slot_walk_is(&walk, tier) ||
		    (block_is_guard(&walk.walk.header) && copy->result->recordings))
			error = put(copy, block_load(&block, walk.walk.block,
						     block_size(&walk.walk.header)));
	copy->result->overtaken |= copy->result->recordings && is_reused(copy->slots, slot);
	return error;
}

static int copy_tier(struct tiered_copy *copy, enum slot_use use, enum block_tier tier)
{
	struct sink *sink = copy->sink;
	bool orders = use == SLOT_INCIDENT && sink->begin_incident;
	const struct slot *slot, *last = NULL;
	int error = 0;

	for (; !error && (slot = slot_after(copy->slots, use, last)); last = slot) {
		if (orders && (!last || slot->incident != last->incident))
			error = sink->begin_incident(sink, slot->kind, INCIDENT_HAS_NO_PAST);
		error = error ?: copy_slot(copy, slot, tier);
	}
	return error ?: orders ? sink->end_incident(sink) : 0;
}

static int copy_journal(struct tiered_copy *copy, struct position from)
{
	struct journal_reader reader;
	struct block block;
	int error = 0;

	for (journal_read(&reader, copy->slots, from); !error && journal_next(&reader, &block);)
		error = put(copy, &block);
	return error;
}

/* A tier is looked up just before it is copied, as a recorder may be moving slots between them. */
int tiered_copy(const struct medium *medium, const struct ring_state *state, struct sink *sink,
		struct copy_result *result)
{
	static struct slots slots;
	struct tiered_copy copy = { &slots, sink, result, .oldest_recording = UINT32_MAX };
	struct position journal_from;
	int error;

	slots_scan(&slots, medium, state);
	error = copy_tier(&copy, SLOT_DETAIL, BLOCK_DETAIL);
	if (error)
		return error;
	slots_scan(&slots, medium, state);
	error = copy_tier(&copy, SLOT_INCIDENT, BLOCK_PINNED);
	if (error)
		return error;
	slots_scan(&slots, medium, state);
	journal_from = journal_needed_from(&slots);
	error = copy_tier(&copy, SLOT_LOGBOOK, BLOCK_LOGBOOK);
	if (error)
		return error;
	slots_scan(&slots, medium, state);
	return copy_journal(&copy, journal_from);
}
