// SPDX-License-Identifier: MIT
/* The decoder, behind the checksum: the input is one run, of each kind in turn. */
#include <assert.h>
#include <glib.h>

#include "core/block/block.h"
#include "core/codec/codec.h"

/* What docs/format.md promises: a byte of a run stands for at most this many records. */
#define RECORDS_PER_BYTE 16

static void decode(struct decoder *decoder, unsigned int version, unsigned int flags, const u8 *run,
		   size_t size)
{
	struct record record;
	size_t count = 0;

	if (decoder_start(decoder, version, flags, run, size))
		return;
	while (decoder_next(decoder, &record) > 0) {
		g_autofree void *bytes = g_malloc(record_size(&record));

		assert(record_size(&record) < RECORD_MAX);
		assert(record_synthesize(&record, bytes) == record_size(&record));
		assert(++count <= RECORDS_PER_BYTE * (size + 1));
	}
}

static void keep_run(void *run, unsigned int flags, const void *payload, size_t size)
{
	g_byte_array_append(run, payload, size);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static u64 memory[DECODER_MEMORY / sizeof(u64)];
	g_autoptr(GByteArray) good = g_byte_array_new();
	struct encoder_setup setup = { CODEC_MODEL_BITS_MIN, 1, BLOCK_PAYLOAD_MAX, keep_run, good };
	struct codec *codec = encoder_init(memory, &setup);
	struct decoder *decoder;

	/* A fast run is taken only after a good one. */
	encoder_put(codec, &(struct record){ .type = PERF_RECORD_FINISHED_INIT, .body.at = data });
	encoder_flush(codec);
	decoder = decoder_init(memory);
	decode(decoder, FORMAT_VERSION, BLOCK_RESTART, good->data, good->len);
	decode(decoder, FORMAT_VERSION, BLOCK_FAST, data, size);
	for (unsigned int version = 1; version <= FORMAT_VERSION; version++)
		decode(decoder, version, BLOCK_RESTART, data, size);
	return 0;
}
