/* SPDX-License-Identifier: MIT */
/*
 * The cursor of 'mote send --since': how far a receiver has got in each tier of a ring. What is
 * sent is a piece, and the receiver can work out the next cursor from any part of one.
 */
#pragma once

#include "core/block/position.h"
#include "core/lib/buf.h"

/* The top two bits of a block's flags. */
enum cursor_tier {
	CURSOR_DETAIL,
	CURSOR_LOGBOOK,
	CURSOR_PINNED,
	NR_CURSOR_TIERS,
};

/* Tells a block from the one at the same position in another ring. All zero stands for none. */
struct block_mark {
	struct position position;
	u32 checksum; /* of the payload, as a copy's flags may differ */
};

struct send_cursor {
	u32 series[2]; /* picked at the first sending, and kept from then on */
	struct block_mark last[NR_CURSOR_TIERS];
	/* The serial of the last pinned block's slot, as a later incident may pin older detail. */
	u32 slot;
};

/* The payload of a piece's RING_COPY and RING_COPY_GOES_ON. Consecutive blocks follow it. */
struct piece_head {
	struct send_cursor from;
	struct position first;
	u32 tier, slot;
};

/* Between the processor's order and the stored one. */
static ALWAYS_INLINE void piece_head_swap(void *head)
{
	swap_le(head, sizeof(struct piece_head), sizeof(u32));
}

/* With its NUL: each word has up to eight digits and a dash, and a checksum follows. */
#define CURSOR_TEXT_MAX ((sizeof(struct send_cursor) / sizeof(u32) + 1) * 9)

static inline enum cursor_tier cursor_tier_of(u8 flags)
{
	return flags >> 6;
}

struct block_mark block_mark(const struct block_header *header, const void *payload);
/* Moves it past a block, which is in the slot with the serial @slot if it is pinned. */
void cursor_pass(struct send_cursor *cursor, const struct block_header *header, const void *payload,
		 u32 slot);
/* Whether it stands before all of any ring. */
bool cursor_is_at_start(const struct send_cursor *cursor);

void cursor_format(struct buf *text, const struct send_cursor *cursor);
/* Silent. Blanks and line ends around it do not count. No text, or 0, gives all zeros. */
bool cursor_parse(struct send_cursor *cursor, const char *text);
