// SPDX-License-Identifier: MIT
#include "host/session/reader.h"

#include <glib.h>

#include "core/codec/codec.h"
#include "core/lib/message.h"
#include "host/progress.h"

/*
 * A predictable record costs a fraction of a bit, so a small file could keep a view busy for days.
 * Each payload byte therefore earns an allowance, and each record spends about the nanoseconds that
 * it takes to analyse. A real sample has a time, and so earns more than the largest one spends.
 */
#define ALLOWANCE_AT_START (256ll * MIB)
#define ALLOWANCE_PER_BYTE (16ll * KIB)
#define COST_OF_RECORD	   256
#define COST_OF_MAPPING	   4096
#define COST_OF_WORD	   16

struct reader {
	reader_fn *take;
	void *context;
	void *memory;
	struct codec *codec;
	GByteArray *run;
	u64 run_bytes; /* with the headers of its blocks */
	u8 run_flags;
	bool damaged;
	u64 damaged_bytes;
	s64 allowance;
};

struct reader *reader_new(reader_fn *take, void *context)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->take = take;
	reader->context = context;
	reader->memory = g_malloc(DECODER_MEMORY);
	reader->codec = decoder_init(reader->memory);
	reader->run = g_byte_array_new();
	reader->allowance = ALLOWANCE_AT_START;
	return reader;
}

void reader_free(struct reader *reader)
{
	g_byte_array_unref(reader->run);
	g_free(reader->memory);
	g_free(reader);
}

static void end_run(struct reader *reader)
{
	g_byte_array_set_size(reader->run, 0);
	reader->run_bytes = 0;
}

static void lose_run(struct reader *reader, u64 further_bytes)
{
	reader->damaged = true;
	reader->damaged_bytes += reader->run_bytes + further_bytes;
	end_run(reader);
}

static int report_damage(struct reader *reader)
{
	struct note_storage storage;
	struct record record;

	if (!reader->damaged)
		return 0;
	note_build(&record, &storage, NOTE_LOSS, 0, reader->damaged_bytes, LOSS_DAMAGE, NULL, 0);
	reader->damaged = false;
	reader->damaged_bytes = 0;
	return reader->take(reader->context, &record);
}

static s64 cost_of(const struct record *record)
{
	const struct sample *sample = &record->sample;
	bool maps = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2 ||
		    record->type == PERF_RECORD_KSYMBOL;
	s64 words = (s64)sample->chain.nr + sample->read.nr + sample->branches.nr;

	return (maps ? COST_OF_MAPPING : COST_OF_RECORD) + words * COST_OF_WORD +
	       record->body.size + sample->raw.size + sample->aux.size +
	       (s64)(sample->stack_size / sizeof(u64));
}

static int decode_run(struct reader *reader)
{
	struct record record;
	int status = decoder_start(reader->codec, reader->run_flags, reader->run->data,
				   reader->run->len);

	reader->allowance += reader->run->len * ALLOWANCE_PER_BYTE;
	while (status >= 0 && (status = decoder_next(reader->codec, &record)) > 0) {
		int result;

		reader->allowance -= cost_of(&record);
		if (reader->allowance < 0)
			return fail(E2BIG,
				    "the recording decodes to far more than its size can hold\n"
				    "no mote has written it");
		result = report_damage(reader) ?: reader->take(reader->context, &record);
		if (result)
			return result;
	}
	if (status < 0)
		lose_run(reader, 0);
	end_run(reader);
	return 0;
}

int reader_feed(struct reader *reader, const struct input_block *block)
{
	bool restarts = block->flags & BLOCK_RESTART;

	if (block->gap || block->damaged_bytes || (restarts && reader->run_bytes))
		lose_run(reader, block->damaged_bytes);
	if (!reader->run_bytes)
		reader->run_flags = block->flags;
	reader->run_bytes += sizeof(struct block_header) + block->size;
	if ((reader->damaged && !(reader->run_flags & BLOCK_RESTART)) ||
	    reader->run->len + block->size > RUN_MAX) {
		lose_run(reader, 0);
		return 0;
	}
	g_byte_array_append(reader->run, block->payload, block->size);
	return block->flags & BLOCK_MORE ? 0 : decode_run(reader);
}

int reader_finish(struct reader *reader, u64 damaged_bytes)
{
	if (reader->run_bytes || damaged_bytes)
		lose_run(reader, damaged_bytes);
	return report_damage(reader);
}

int read_recording(const struct input_recording *recording, const char *label, reader_fn *take,
		   void *context)
{
	struct reader *reader = reader_new(take, context);
	int result = 0;

	for (size_t i = 0; i < recording->nr_blocks && !result; i++) {
		if (label)
			progress_show(label, i, recording->nr_blocks);
		result = reader_feed(reader, &recording->blocks[i]);
	}
	progress_clear();
	if (!result)
		result = reader_finish(reader, recording->damaged_tail);
	reader_free(reader);
	return result;
}
