// SPDX-License-Identifier: MIT
#include "drivers/sink/ring/tiered_ring.h"

#include "drivers/sink/ring/logbook_journal.h"

static int put_state(struct tiered_ring *self, enum ring_state_type type)
{
	struct ring *detail = &self->logs[SLOT_DETAIL].ring;
	struct block block;

	block.header = (struct block_header){ .version = FORMAT_VERSION,
					      .flags = BLOCK_RING | BLOCK_RING_STATE,
					      .recording = self->slots.recording,
					      .sequence = type };
	return ring_write(detail, &block, block_seal(&block)) ?: ring_flush(detail);
}

/* Were the number not durable first, stray blocks could pass for those of the next recording. */
static int start_recording(struct tiered_ring *self, const struct block_header *header)
{
	bool is_detail = block_tier(header->flags) == BLOCK_DETAIL;

	self->slots.recording = header->recording;
	self->logs[SLOT_DETAIL].next = (struct position){ header->recording,
							  is_detail ? header->sequence : 0 };
	return put_state(self, RING_STARTED);
}

static int write_to_tiers(struct tiered_ring *self, const struct block *block, size_t size)
{
	enum block_tier tier = block_tier(block->header.flags);
	int error;

	if (tier == BLOCK_LOGBOOK)
		return tier_log_write(&self->logs[SLOT_LOGBOOK], block, size);
	error = incident_add(self, block, size);
	if (error || tier == BLOCK_PINNED || (self->detail_in_ram && self->incident.is_open))
		return error;
	return tier_log_write(&self->logs[SLOT_DETAIL], block, size);
}

int tiered_write(struct tiered_ring *self, const struct block *block, size_t size)
{
	int error = 0;

	self->is_started = true;
	if (block->header.recording > self->slots.recording)
		error = start_recording(self, &block->header);
	return error ?: write_to_tiers(self, block, size) ?: journal_renew(self);
}

int tiered_flush(struct tiered_ring *self)
{
	int error = journal_extend(self) ?: journal_renew(self);

	error = error ?: ring_flush(&self->logs[SLOT_INCIDENT].ring);
	error = error ?: ring_flush(&self->logs[SLOT_DETAIL].ring);
	return error ?: ring_sync(&self->logs[SLOT_LOGBOOK].ring);
}

int tiered_stop(struct tiered_ring *self)
{
	self->is_started = false;
	return tiered_flush(self) ?: put_state(self, RING_STOPPED);
}

u64 tiered_travelled(const struct tiered_ring *self)
{
	u64 travelled = 0;

	for (enum slot_use use = 0; use < NR_TIERS; use++)
		travelled += self->logs[use].ring.travelled;
	return travelled;
}

bool tiered_take_data_lost(struct tiered_ring *self)
{
	bool lost = false;

	for (enum slot_use use = 0; use < NR_TIERS; use++) {
		lost |= self->logs[use].ring.data_lost;
		self->logs[use].ring.data_lost = false;
	}
	return lost;
}
