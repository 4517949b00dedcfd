// SPDX-License-Identifier: MIT
#include "host/session/record_reader.h"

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
#define COST_OF_FAILURE	   (4ll * MIB) /* a run may fail only after its largest record */
#define COST_OF_WORD	   16

struct reader {
	reader_fn *take;
	void *context;
	void *memory;
	struct decoder *decoder;
	GByteArray *run;
	u64 run_bytes; /* with the headers of its blocks */
	u8 run_version, run_flags;
	bool damaged;
	u64 damaged_bytes;
	s64 allowance;
	bool is_decoding;
	struct record record, damage, *waiting;
	struct note_storage storage;

	const struct input_recording *stream;
	size_t position;
	bool has_finished;
};

struct reader *reader_new(reader_fn *take, void *context)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->take = take;
	reader->context = context;
	reader->memory = g_malloc(DECODER_MEMORY);
	reader->decoder = decoder_init(reader->memory);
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
	reader->is_decoding = false;
}

static void lose_run(struct reader *reader, u64 further_bytes)
{
	reader->damaged = true;
	reader->damaged_bytes += reader->run_bytes + further_bytes;
	end_run(reader);
}

/* The note for what has been lost since the last one, or NULL. */
static struct record *take_damage(struct reader *reader)
{
	if (!reader->damaged)
		return NULL;
	note_build(&reader->damage, &reader->storage, NOTE_LOSS, 0, reader->damaged_bytes,
		   LOSS_DAMAGE, NULL, 0);
	reader->damaged = false;
	reader->damaged_bytes = 0;
	return &reader->damage;
}

static s64 cost_of(const struct record *record)
{
	const struct sample *sample = &record->sample;
	s64 words = (s64)sample->chain.nr + sample->read.nr + sample->branches.nr;
	s64 copied = (s64)record->body.size + sample->stack_size;

	return COST_OF_RECORD + words * COST_OF_WORD + sample->raw.size + sample->aux.size +
	       copied / (s64)sizeof(u64);
}

/* Gives NULL at the end of the run. */
static int next_of_run(struct reader *reader, struct record **record)
{
	int status;

	*record = g_steal_pointer(&reader->waiting);
	if (*record || !reader->is_decoding)
		return 0;
	status = decoder_next(reader->decoder, &reader->record);
	if (status)
		reader->allowance -= status < 0 ? COST_OF_FAILURE : cost_of(&reader->record);
	if (reader->allowance < 0)
		return fail(E2BIG, "the recording decodes to far more than its size can hold\n"
				   "no mote has written it");
	if (status <= 0) {
		if (status < 0)
			lose_run(reader, 0);
		end_run(reader);
		return 0;
	}
	reader->waiting = &reader->record;
	*record = take_damage(reader) ?: g_steal_pointer(&reader->waiting);
	return 0;
}

static void add_block(struct reader *reader, const struct input_block *block)
{
	bool restarts = block->flags & BLOCK_RESTART;

	if (block->gap || block->damaged_bytes ||
	    (reader->run_bytes && (restarts || block->version != reader->run_version)))
		lose_run(reader, block->damaged_bytes);
	if (!reader->run_bytes) {
		reader->run_version = block->version;
		reader->run_flags = block->flags;
	}
	reader->run_bytes += sizeof(struct block_header) + block->size;
	if ((reader->damaged && !(reader->run_flags & BLOCK_RESTART)) ||
	    reader->run->len + block->size > RUN_MAX) {
		lose_run(reader, 0);
		return;
	}
	g_byte_array_append(reader->run, block->payload, block->size);
	if (block->flags & BLOCK_MORE)
		return;
	reader->allowance += reader->run->len * ALLOWANCE_PER_BYTE;
	reader->is_decoding = true;
	if (decoder_start(reader->decoder, reader->run_version, reader->run_flags,
			  reader->run->data, reader->run->len))
		lose_run(reader, 0);
}

static struct record *finish(struct reader *reader, u64 damaged_bytes)
{
	if (reader->run_bytes || damaged_bytes)
		lose_run(reader, damaged_bytes);
	return take_damage(reader);
}

int reader_feed(struct reader *reader, const struct input_block *block)
{
	struct record *record;
	int result;

	add_block(reader, block);
	while (!(result = next_of_run(reader, &record)) && record)
		if ((result = reader->take(reader->context, record)))
			break;
	return result;
}

int reader_finish(struct reader *reader, u64 damaged_bytes)
{
	struct record *damage = finish(reader, damaged_bytes);

	return damage ? reader->take(reader->context, damage) : 0;
}

struct reader *reader_open(const struct input_recording *stream)
{
	struct reader *reader = reader_new(NULL, NULL);

	reader->stream = stream;
	reader->run_flags = stream->nr_blocks ? stream->blocks[0].flags : 0;
	return reader;
}

int reader_next(struct reader *reader, struct record **record, bool *follows_skip)
{
	const struct input_recording *stream = reader->stream;
	int error;

	*follows_skip = false;
	while (!(error = next_of_run(reader, record)) && !*record && !reader->has_finished) {
		if (reader->position == stream->nr_blocks) {
			reader->waiting = finish(reader, stream->damaged_tail);
			reader->has_finished = true;
		} else {
			*follows_skip |= stream->blocks[reader->position].skip;
			add_block(reader, &stream->blocks[reader->position++]);
		}
	}
	return error;
}

u8 reader_flags(const struct reader *reader)
{
	return reader->run_flags;
}

size_t reader_position(const struct reader *reader)
{
	return reader->position;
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
