/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "core/block/block.h"
#include "core/block/crc32c.h"

#define CHECKED_FROM offsetof(struct block_header, version)

static u32 checksum(const void *block, size_t size)
{
	return crc32c((const u8 *)block + CHECKED_FROM, size - CHECKED_FROM);
}

size_t block_seal(struct block *block)
{
	size_t size = block_size(&block->header);

	block->header.sync = BLOCK_SYNC;
	block->header.version = block->header.version ?: FORMAT_VERSION;
	block_header_swap(&block->header);
	block->header.crc = htole32(checksum(block, size));
	block_header_swap(&block->header);
	return size;
}

int block_check(const void *bytes, size_t size, struct block_header *header)
{
	if (size < sizeof(*header))
		return -EAGAIN;
	block_header_load(header, bytes);
	if (header->sync != BLOCK_SYNC)
		return -ENOMSG;
	if (header->size > BLOCK_PAYLOAD_MAX)
		return -EBADMSG;
	if (size < block_size(header))
		return -EAGAIN;
	if (header->crc != checksum(bytes, block_size(header)))
		return -EBADMSG;
	if (!header->version || header->version > FORMAT_VERSION)
		return -EPROTONOSUPPORT;
	return block_size(header);
}
