/* SPDX-License-Identifier: MIT */
/*
 * The block: the unit of writing and checking, the same on every sink. A reader finds the next
 * good block from any offset by its sync mark and checksum. Blocks are not aligned.
 */
#pragma once

#include "core/lib/types.h"

#define FORMAT_VERSION	  1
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
	BLOCK_HURRIED = 1 << 5, /* the payload is a run of core/codec/hurried.h */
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

/* Sets sync, version and crc, once all else is filled in. Returns the block's whole size. */
size_t block_seal(struct block *block);

/*
 * Looks for a block at @bytes, which need not be aligned. Returns its whole size, or
 *   -EAGAIN		if it could be one, and @size is too short to tell
 *   -ENOMSG		if there is no header
 *   -EBADMSG		if there is one, and the checksum is wrong
 *   -EPROTONOSUPPORT	if it is a good block of another version
 * and fills @header whenever there is one.
 */
int block_check(const void *bytes, size_t size, struct block_header *header);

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
