/* SPDX-License-Identifier: MIT */
/*
 * The block: the unit of writing and checking, the same on every sink. A reader finds the next
 * good block from any offset by its sync mark and checksum. Blocks are not aligned.
 *
 * A struct block or block_header is always in the processor's order. The bytes on a medium or a
 * link are little-endian, so nothing is copied between the two but by the functions here.
 */
#pragma once

#include "core/lib/byte_order.h"
#include "core/lib/types.h"

#define FORMAT_VERSION	  2	     /* the newest, and the only one written */
#define BLOCK_SYNC	  0x746f6db5 /* "\xb5mot" */
#define BLOCK_MAX	  4096
#define BLOCK_PAYLOAD_MAX (BLOCK_MAX - sizeof(struct block_header))

/* A ring counts its recordings from 1. A stream cannot, and picks a number with this bit set. */
#define RECORDING_UNCOUNTED 0x80000000u

enum block_flags {
	BLOCK_RESTART = 1 << 0, /* the coder's model starts afresh */
	BLOCK_SEGMENT = 1 << 1, /* a segment starts; it is a restart too */
	BLOCK_MORE = 1 << 2,	/* the run goes on in the next block */
	BLOCK_RING = 1 << 3,	/* written to a ring, which overwrites its oldest blocks */
	BLOCK_CUT = 1 << 4,	/* in a copy of a ring: the blocks before it had been overwritten */
	BLOCK_FAST = 1 << 5,	/* the payload is a run of core/codec/fast_run.h */
};

/* The top two bits of the flags. Version 1 has only detail. */
enum block_tier {
	BLOCK_DETAIL = 0x00,
	BLOCK_LOGBOOK = 0x40,	 /* a stream of its own, with its own sequence and segments */
	BLOCK_PINNED = 0x80,	 /* a block of detail that is kept as part of an incident */
	BLOCK_RING_STATE = 0xc0, /* the ring's own; it holds no records */
	BLOCK_TIER_MASK = 0xc0,
};

struct block_header {
	u32 sync;
	u32 crc; /* CRC-32C of all that follows it, to the end of the payload */
	u8 version;
	u8 flags;
	u16 size; /* of the payload */
	u32 recording;
	u32 sequence; /* from 0 in each recording */
};

struct block {
	struct block_header header;
	u8 payload[BLOCK_MAX - sizeof(struct block_header)];
};

/*
 * Sets sync and crc once all else is filled in; a version of 0 becomes the newest. Returns the
 * whole size.
 */
size_t block_seal(struct block *block);

/*
 * Looks for a block at @bytes, which need not be aligned. Returns its whole size, or
 *   -EAGAIN		if it could be one, and @size is too short to tell
 *   -ENOMSG		if there is no header
 *   -EBADMSG		if there is one, and the checksum is wrong
 *   -EPROTONOSUPPORT	if it is a good block of an unknown version
 * and fills @header whenever there is one.
 */
int block_check(const void *bytes, size_t size, struct block_header *header);

/* Between the two orders, in place. */
static ALWAYS_INLINE void block_header_swap(struct block_header *header)
{
	swap_le(&header->sync, sizeof(header->sync) + sizeof(header->crc), sizeof(u32));
	swap_le(&header->size, sizeof(header->size), sizeof(u16));
	swap_le(&header->recording, sizeof(header->recording) + sizeof(header->sequence),
		sizeof(u32));
}

static ALWAYS_INLINE void block_header_load(struct block_header *header, const void *bytes)
{
	block_header_swap(memcpy(header, bytes, sizeof(*header)));
}

static ALWAYS_INLINE struct block *block_load(struct block *block, const void *bytes, size_t size)
{
	memcpy(block, bytes, size);
	block_header_swap(&block->header);
	return block;
}

static ALWAYS_INLINE void block_store(void *bytes, const struct block *block, size_t size)
{
	struct block_header header = block->header;

	memcpy(bytes, block, size);
	block_header_swap(&header);
	if (CPU_IS_BIG_ENDIAN)
		memcpy(bytes, &header, sizeof(header));
}

/* The bytes of a sealed block. They are copied to @room only if they must be. */
static ALWAYS_INLINE const void *block_bytes(const struct block *block, size_t size,
					     struct block *room)
{
	if (!CPU_IS_BIG_ENDIAN)
		return block;
	block_store(room, block, size);
	return room;
}

/* The reverse. @bytes need not be aligned, so the result is only for copying. */
static ALWAYS_INLINE const void *block_view(const void *bytes, size_t size, struct block *room)
{
	return CPU_IS_BIG_ENDIAN ? block_load(room, bytes, size) : bytes;
}

static inline enum block_tier block_tier(u8 flags)
{
	return flags & BLOCK_TIER_MASK;
}

/* See "The guard" in docs/format.md. */
static inline bool block_is_guard(const struct block_header *header)
{
	return header->version == 1 && !header->flags && !header->size;
}

static inline size_t block_size(const struct block_header *header)
{
	return sizeof(*header) + header->size;
}

/* The order of writing within a ring. Sequence numbers may wrap. */
static inline bool block_is_newer(const struct block_header *a, const struct block_header *b)
{
	if (a->recording != b->recording)
		return a->recording > b->recording;
	return (s32)(a->sequence - b->sequence) > 0;
}
