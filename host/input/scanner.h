/* SPDX-License-Identifier: MIT */
/*
 * Finds the good blocks in bytes that arrive in pieces of any size, whether they are binary or in
 * armored lines, and describes what lies between them. It holds back at most a block's worth.
 */
#pragma once

#include "core/block/block.h"

/* Bytes that are in no good block. Blank ones are 0x00 or 0xff: padding, or erased space. */
struct junk {
	u64 size;
	u64 leading_blanks;
	u64 dirty;   /* from the first byte that is not blank to the last */
	u64 claimed; /* by headers that continue the block before, and fail their checksum */
	bool erased; /* it starts as flash is padded */
	bool binary; /* it is more than a console's text */
	struct block_header bad_header; /* the first that fails its checksum, or zeros */
};

struct found {
	struct block_header header;
	const u8 *payload;
	u64 offset;
	struct junk before;
	/* Where there are tiers, putting the blocks in order sets these. */
	bool follows_overwritten; /* any blocks that are missing just before it are no damage */
	u16 spoilt_successor; /* the size of the next of its stream, if that fails its checksum */
};

struct scan_summary {
	u64 size;
	struct junk tail; /* after the last block */
	u8 last_byte;
	u8 newer_version;      /* of a good block, or 0 */
	u8 bad_header_version; /* of the first header that failed its checksum, or 0 */
};

/* The payload lasts until it returns. */
typedef void found_fn(void *context, const struct found *found);

struct scanner *scanner_new(found_fn *take, void *context);
void scanner_feed(struct scanner *scanner, const void *bytes, size_t size);
/* Deals with what was held back, and frees the scanner. */
void scanner_finish(struct scanner *scanner, struct scan_summary *summary);
