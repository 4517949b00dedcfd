// SPDX-License-Identifier: MIT
/* The decoder, behind the checksum: the input is one run, which starts with a restart. */
#include <assert.h>
#include <glib.h>

#include "core/block/block.h"
#include "core/codec/codec.h"

/* What docs/format.md promises: a byte of a run stands for at most this many records. */
#define RECORDS_PER_BYTE 16

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static u64 memory[DECODER_MEMORY / sizeof(u64)];
	struct codec *decoder = decoder_init(memory);
	struct record record;
	size_t count = 0;

	if (decoder_start(decoder, BLOCK_RESTART, data, size))
		return 0;
	while (decoder_next(decoder, &record) > 0) {
		g_autofree void *bytes = g_malloc(record_size(&record));

		assert(record_size(&record) < RECORD_MAX);
		assert(record_synthesize(&record, bytes) == record_size(&record));
		assert(++count <= RECORDS_PER_BYTE * (size + 1));
	}
	return 0;
}
