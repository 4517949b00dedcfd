/* SPDX-License-Identifier: MIT */
/*
 * A ring with tiers: the detail, the logbook and the incidents, each a log of blocks in slots of
 * its own. The detail also has the slots that the others do not need yet.
 * Errors are as in ring.h.
 */
#pragma once

#include "drivers/sink/ring/ring.h"
#include "drivers/sink/ring/slots.h"

#define TIERED_SIZE_MIN (SLOTS_MIN * SLOT_SIZE_MIN)
/* The kind of the incident that holds the detail before an unclean end. */
#define KIND_UNCLEAN_END 0

struct tier_log {
	struct tiered_ring *owner;
	struct slot *slot;    /* that it is filling, or NULL */
	struct position next; /* of the block that is being written, or will be */
	struct ring ring;
};

struct open_incident {
	bool is_open;
	u32 number; /* the serial of its first slot, or 0 until it has one */
	u32 kind;
	u32 room; /* how many more slots it may take */
};

struct tiered_ring {
	bool detail_in_ram;
	bool is_started; /* it owes a RING_STOPPED */
	bool said_incident_is_cut;
	bool found_unclean_end;	   /* as it was opened */
	struct position journaled; /* the logbook's blocks before this need no more copies */
	u32 journal_age; /* slots that the detail has begun since the journal was renewed */
	struct open_incident incident;
	struct tier_log logs[NR_TIERS];
	struct slots slots;
};

/* tiered_ring.c */

/* Takes a block of any tier. One that is pinned already goes only to the open incident. */
int tiered_write(struct tiered_ring *self, const struct block *block, size_t size);
int tiered_flush(struct tiered_ring *self);
/* Notes that the recording has ended cleanly. */
int tiered_stop(struct tiered_ring *self);
/* As in a struct ring, for all tiers together. */
u64 tiered_travelled(const struct tiered_ring *self);
bool tiered_take_data_lost(struct tiered_ring *self);

/* tiered_open.c */

/*
 * Opens the ring that @state describes, which may have had no tiers so far. It adds the journal to
 * the logbook and, with @pins_unclean_end, pins what the last recording left if it did not stop.
 */
int tiered_open(struct tiered_ring *self, const struct medium *medium,
		const struct ring_state *state, bool pins_unclean_end);

/* tier_shares.c */

/* How many slots a tier can count on. */
u32 tier_share(const struct slots *slots, enum slot_use use);
u32 tier_segment_bytes(const struct slots *slots);
/* How much fits a slot, however blocks fall at the ends of its erase units. */
u32 slot_capacity(u32 slot_size, u32 erase_unit);
void tiered_describe(const struct tiered_ring *self, struct sink_traits *traits);
/*
 * How much of a logbook can always be read in a ring of @size bytes; 0 if that can have no tiers.
 */
u64 ring_logbook_bytes(u64 size, u32 erase_unit);
/* The least round size for which that is at least @bytes. */
u64 ring_size_for_logbook(u64 bytes, u32 erase_unit);
/* Refuses, with the size that would do, if @size bytes cannot hold the logbook of @settings. */
int ring_check_logbook(const struct sink_settings *settings, u64 size, u32 erase_unit, bool exists);

/* tier_log.c */

/* The next block starts a new slot. */
void tier_log_start(struct tiered_ring *self, enum slot_use use);
/* The next block follows those in @slot, which end at @end. */
void tier_log_resume(struct tier_log *log, struct slot *slot, u64 end);
int tier_log_write(struct tier_log *log, const struct block *block, size_t size);
/* Blanks the slot, and makes it free or bad. It counts as written by @log. */
int tier_log_free_slot(struct tier_log *log, struct slot *slot);

/* incidents.c */

/* Pins the detail from the block @sequence of the newest recording on. */
int incident_begin(struct tiered_ring *self, u32 kind, u32 sequence);
/* Opens an incident that has no past. */
int incident_open(struct tiered_ring *self, u32 kind);
/* Adds a block to the open incident. That closes if it has no room left, and the block is not in
 * it. */
int incident_add(struct tiered_ring *self, const void *block, size_t size);
int incident_end(struct tiered_ring *self);
int incident_pin_unclean_end(struct tiered_ring *self);

/* eviction.c */

/* How many slots a new incident of @kind may take. */
u32 eviction_room(struct slots *slots, u32 kind);
/* Frees all the slots of the incident that @slot belongs to. */
int evict_incident(struct tiered_ring *self, struct slot *slot);
/* Evicts until the incidents have less than their share. */
int evict_for_one_slot(struct tiered_ring *self);
