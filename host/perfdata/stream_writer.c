// SPDX-License-Identifier: MIT
#include "host/perfdata/stream_writer.h"

#include <glib.h>
#include <string.h>
#include <zstd.h>

#include "core/block/block.h"
#include "core/codec/codec.h"

/* A file on a host is rarely damaged, so it can afford to keep its model longer than a ring. */
#define RESTART_BYTES (256 * KIB)
#define FILE_NAME_MAX (NOTE_DATA_MAX / 2)
#define PACKING_LEVEL 9

struct stream {
	FILE *file;
	void *memory;
	struct codec *codec;
	ZSTD_CCtx *zstd;
	u64 bytes, restarted_at;
	struct block block;
};

static void emit(void *context, unsigned int flags, const void *payload, size_t size)
{
	struct stream *stream = context;
	struct block *block = &stream->block, room;

	block->header.flags = flags;
	block->header.size = size;
	memcpy(block->payload, payload, size);
	size = block_seal(block);
	stream->bytes += fwrite(block_bytes(block, size, &room), 1, size, stream->file);
	block->header.sequence++;
}

struct stream *stream_open(FILE *file)
{
	struct stream *stream = g_new0(struct stream, 1);
	const struct encoder_setup setup = {
		.model_bits = CODEC_MODEL_BITS_MAX,
		.time_unit = 1,
		.payload_size = BLOCK_PAYLOAD_MAX,
		.emit = emit,
		.context = stream,
	};

	stream->file = file;
	stream->block.header.recording = 1;
	stream->memory = g_malloc(CODEC_MEMORY(CODEC_MODEL_BITS_MAX));
	stream->codec = encoder_init(stream->memory, &setup);
	stream->zstd = ZSTD_createCCtx();
	return stream;
}

void stream_append(struct stream *stream, const struct record *record)
{
	if (stream->bytes - stream->restarted_at >= RESTART_BYTES) {
		encoder_restart(stream->codec, 0);
		stream->restarted_at = stream->bytes;
	}
	encoder_put(stream->codec, record);
}

void stream_note(struct stream *stream, enum note_type type, u64 a, u64 b, const void *data,
		 size_t size)
{
	struct note_storage storage;
	struct record record;

	note_build(&record, &storage, type, 0, a, b, data, size);
	stream_append(stream, &record);
}

void stream_file(struct stream *stream, const char *name, const void *bytes, size_t size)
{
	size_t name_size = strlen(name) + 1;
	char data[NOTE_DATA_MAX];

	if (name_size > FILE_NAME_MAX)
		return;
	memcpy(data, name, name_size);
	for (size_t offset = 0, piece; offset < size; offset += piece) {
		piece = min(size - offset, sizeof(data) - name_size);
		memcpy(data + name_size, (const u8 *)bytes + offset, piece);
		stream_note(stream, NOTE_FILE, offset, size, data, name_size + piece);
	}
}

void stream_packed_file(struct stream *stream, const char *name, const void *bytes, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	g_autofree void *frame = g_malloc(room);

	size = ZSTD_compressCCtx(stream->zstd, frame, room, bytes, size, PACKING_LEVEL);
	if (ZSTD_isError(size))
		g_error("zstd: %s", ZSTD_getErrorName(size)); /* only for want of memory */
	stream_file(stream, name, frame, size);
}

u64 stream_close(struct stream *stream)
{
	u64 bytes;

	encoder_flush(stream->codec);
	bytes = stream->bytes;
	ZSTD_freeCCtx(stream->zstd);
	g_free(stream->memory);
	g_free(stream);
	return bytes;
}
