/* SPDX-License-Identifier: MIT */
/*
 * The slots of a ring with tiers: equal parts of the medium, each of which belongs to one tier at a
 * time. A slot starts with a head that says which, and there is no other index. One whose head is
 * damaged, or which a ring without tiers has left, is known by its blocks. Nothing here prints or
 * writes.
 */
#pragma once

#include "core/block/position.h"
#include "drivers/sink/ring/ring_scan.h"

#define SLOTS_MIN      16
#define GOOD_SLOTS_MIN 12
#define SLOTS_MAX      1024
#define SLOT_SIZE_MIN  (16 * KIB)

enum slot_use {
	SLOT_DETAIL,
	SLOT_LOGBOOK,
	SLOT_INCIDENT,
	NR_TIERS,
	SLOT_FREE = NR_TIERS,
	SLOT_BAD,
};

/* The payload of a RING_SLOT_HEAD. */
struct slot_head {
	u64 offset; /* its own, which a ring inside an archive or a file system does not keep */
	u64 ring_size;
	u32 slot_size;
	u32 use;
	u32 serial;	       /* counts the slots that the ring has begun, from 1 */
	struct position first; /* older blocks in the slot are left from an earlier use */
	u32 incident;	       /* the serial of its first slot */
	u32 kind;
	u32 unused;
};

/* Between the processor's order and the stored one. All from slot_size on have 32 bits. */
static ALWAYS_INLINE void slot_head_swap(void *head)
{
	const size_t wide = offsetof(struct slot_head, slot_size);

	swap_le(head, wide, sizeof(u64));
	swap_le((u8 *)head + wide, sizeof(struct slot_head) - wide, sizeof(u32));
}

struct slot {
	u32 serial; /* without a head, that of the slot which it follows */
	struct position first;
	u32 incident, kind;
	u8 use;
	bool has_head;
	bool is_blank; /* erased since the ring was opened */
};

struct slots {
	const struct medium *medium;
	u32 size, count;
	u32 serial, recording; /* the highest */
	bool is_too_new;       /* a later release has written to one */
	struct slot table[SLOTS_MAX];
};

struct slot_walk {
	struct walk walk;
	u64 start, end;
	struct position first;
};

static inline u64 slot_offset(const struct slots *slots, const struct slot *slot)
{
	return (u64)(slot - slots->table) * slots->size;
}

/* For a new ring of @size bytes. @erase_unit is 0 but on flash. */
u32 slot_size_for(u64 size, u32 erase_unit);
/* Whether @block, which is good and lies at @offset, is a head that suits the medium. */
bool slot_head_parse(const struct medium *medium, u64 offset, const void *block,
		     struct slot_head *head);
/* Reads the head of the slot that starts at @offset. Returns its recording, or 0 if it has none. */
u32 slot_head_read(const struct medium *medium, u64 offset, struct slot_head *head);

/* Fills in the table. @state is ring_scan()'s. */
void slots_scan(struct slots *slots, const struct medium *medium, const struct ring_state *state);
u32 slots_count(const struct slots *slots, enum slot_use use);
/* The next newer, or older, slot of a tier. From NULL they give the oldest, or the newest. */
struct slot *slot_after(struct slots *slots, enum slot_use use, const struct slot *slot);
struct slot *slot_before(struct slots *slots, enum slot_use use, const struct slot *slot);
/* The oldest of the @count newest slots of a tier. */
struct slot *slots_newest(struct slots *slots, enum slot_use use, u32 count);

/* Its size. A ring without tiers has also used what is left over after the last slot. */
u32 slot_extent(const struct slots *slots, const struct slot *slot);

void slot_walk_start(struct slot_walk *walk, const struct slots *slots, const struct slot *slot);
/* Finds the slot's next good block, of any tier and age. */
bool slot_walk_next(struct slot_walk *walk);
/* Whether the block just found is of @tier, and was written since the slot was begun. */
bool slot_walk_is(const struct slot_walk *walk, enum block_tier tier);
