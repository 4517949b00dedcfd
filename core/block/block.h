/* SPDX-License-Identifier: MIT */
/*
 * The block: the unit of writing and checking, the same on every sink. A reader finds the next
 * good block from any offset by its sync mark and checksum. Blocks are not aligned.
 */
#pragma once

#include "core/lib/types.h"

#define FORMAT_VERSION 1
#define BLOCK_SYNC 0x746f6db5 /* "\xb5mot" */
#define BLOCK_MAX 4096
#define BLOCK_PAYLOAD_MAX (BLOCK_MAX - sizeof(struct block_header))

enum block_flags {
	BLOCK_RESTART = 1 << 0, /* the coder's model starts afresh */
	BLOCK_SEGMENT = 1 << 1, /* a segment starts; it is a restart too */
	BLOCK_MORE = 1 << 2, /* the run goes on in the next block */
	BLOCK_RING = 1 << 3, /* written to a ring, which overwrites its oldest blocks */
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
