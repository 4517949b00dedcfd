// SPDX-License-Identifier: MIT
/* Opening a ring with tiers. A power cut at any point leaves the same work to the next opening. */
#include <string.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/logbook_journal.h"

/* The journal's blocks may be overwritten: it is replayed before the detail takes any more. */
static void resume(struct tiered_ring *self, enum slot_use use, enum block_tier tier)
{
	struct slot *slot = slot_before(&self->slots, use, NULL);
	struct tier_log *log = &self->logs[use];
	struct slot_walk walk;
	u64 end;

	if (!slot || !slot->has_head)
		return;
	slot_walk_start(&walk, &self->slots, slot);
	end = walk.start + sizeof(struct block_header);
	log->next = slot->first;
	while (slot_walk_next(&walk)) {
		const struct block_header *header = &walk.walk.header;

		if (slot_walk_is(&walk, tier)) {
			log->next = (struct position){ header->recording, header->sequence + 1 };
			end = walk.walk.offset;
		} else if (block_tier(header->flags) == BLOCK_RING_STATE &&
			   header->recording >= slot->first.recording) {
			end = walk.walk.offset;
		}
	}
	tier_log_resume(log, slot, end);
}

/* Finds the highest recording. Returns whether it has stopped. */
static bool find_last_recording(struct slots *slots)
{
	struct slot_walk walk;
	u32 stopped = 0;

	for (struct slot *slot = journal_first_slot(slots); slot;
	     slot = slot_after(slots, SLOT_DETAIL, slot)) {
		for (slot_walk_start(&walk, slots, slot); slot_walk_next(&walk);) {
			const struct block_header *header = &walk.walk.header;

			slots->recording = max(slots->recording, header->recording);
			if (block_tier(header->flags) == BLOCK_RING_STATE &&
			    header->sequence == RING_STOPPED)
				stopped = max(stopped, header->recording);
		}
	}
	return stopped == slots->recording;
}

static int replay_journal(struct tiered_ring *self, struct position end)
{
	struct tier_log *logbook = &self->logs[SLOT_LOGBOOK];
	struct journal_reader reader;
	struct block block;
	int error = 0;

	for (journal_read(&reader, &self->slots, end); !error && journal_next(&reader, &block);)
		error = tier_log_write(logbook, &block, block_seal(&block));
	return error ?: ring_flush(&logbook->ring);
}

/*
 * The oldest blocks of a ring without tiers would outlast newer ones in the slot that they share.
 */
static int drop_oldest(const struct medium *medium, u64 from)
{
	u8 zeros[FILE_WRITE_UNIT] = {};
	u64 end = min(ALIGN_UP(from, slot_size_for(medium->size, 0)), medium->size);
	int error = 0;

	for (u64 at = from; at < end && !error && !medium_is_flash(medium); at += sizeof(zeros))
		error = medium->write(medium, at, zeros, min(sizeof(zeros), end - at));
	return error ? fail(-error, "cannot write to '%s': %m", medium->name) : 0;
}

int tiered_open(struct tiered_ring *self, const struct medium *medium,
		const struct ring_state *state, bool pins_unclean_end)
{
	struct slots *slots = &self->slots;
	struct position logbook_end;
	bool has_stopped;
	int error = !state->has_tiers && state->newest.recording ? drop_oldest(medium, state->end) :
								   0;

	if (error)
		return error;
	memset(self, 0, offsetof(struct tiered_ring, logs));
	slots_scan(slots, medium, state);
	if (slots->is_too_new)
		return ring_refuse_too_new(medium);
	if (slots->count - slots_count(slots, SLOT_BAD) < GOOD_SLOTS_MIN)
		return fail(ENOSPC, "'%s' has too few good blocks for a logbook\nuse a larger one",
			    medium->name);
	for (enum slot_use use = 0; use < NR_TIERS; use++)
		tier_log_start(self, use);
	logbook_end = journal_needed_from(slots);
	slots->recording = max(slots->recording,
			       max(state->newest.recording, logbook_end.recording));
	if (!state->has_tiers)
		return 0;

	has_stopped = find_last_recording(slots);
	resume(self, SLOT_DETAIL, BLOCK_DETAIL);
	resume(self, SLOT_LOGBOOK, BLOCK_LOGBOOK);
	error = replay_journal(self, logbook_end);
	if (error || has_stopped || !pins_unclean_end)
		return error;
	self->found_unclean_end = true;
	return incident_pin_unclean_end(self) ?: tiered_stop(self);
}
