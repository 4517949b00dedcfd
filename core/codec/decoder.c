// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/codec/model.h"
#include "core/codec/v1/v1_decoder.h"

#define SIZED_FIELDS                                                                              \
	(PERF_SAMPLE_READ | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_STACK_USER | \
	 PERF_SAMPLE_AUX)

struct decoder {
	unsigned int version; /* of the last restart */
	bool in_run;
	struct layout fast_layout;
	u64 room[2 * RECORD_MAX / sizeof(u64)];
	/* Chains grow downwards from the end, and a failed one is read just past it. */
	u64 before_chain[2], chain[RECORD_MAX / sizeof(u64)], past_chain[2];
	u64 scratch[SWAP_ROOM / sizeof(u64)];
	struct v1 *v1;
	u64 v1_memory[V1_MEMORY / sizeof(u64)];
	/* Its range coder holds the run and the failure, whatever the version. */
	struct codec codec;
};

_Static_assert(offsetof(struct decoder, codec) + CODEC_MEMORY(CODEC_MODEL_BITS_MAX) <=
		       DECODER_MEMORY,
	       "DECODER_MEMORY is too small");

struct decoder *decoder_init(void *memory)
{
	struct decoder *d = memset(memory, 0, offsetof(struct decoder, v1_memory));
	struct codec *c = memset(&d->codec, 0, offsetof(struct codec, stacks));

	d->v1 = v1_init(d->v1_memory);
	c->rc.is_decoder = true;
	c->rc.failed = true;
	c->room = (u8 *)d->room;
	c->chain_end = d->past_chain;
	return d;
}

int decoder_start(struct decoder *d, unsigned int version, unsigned int flags, const void *run,
		  size_t size)
{
	struct range_coder *rc = &d->codec.rc;
	/* A run that was left half-way has left the model behind the encoder's. */
	bool in_step = !rc->failed && !d->in_run && version == d->version;

	if (flags & BLOCK_RESTART) {
		in_step = !(flags & BLOCK_FAST);
		d->version = version;
	}
	rc->failed = !in_step || !size || size > RUN_MAX;
	rc->flags = flags;
	rc->run = (struct bytes){ run, size };
	d->in_run = true;
	d->codec.in_run = false;
	if (flags & BLOCK_FAST)
		memset(d->codec.fast, 0, sizeof(d->codec.fast));
	else if (d->version == 1)
		v1_start(d->v1, flags & BLOCK_RESTART, rc->run);
	return rc->failed ? -EBADMSG : 0;
}

/* The parser is the judge of what fits a layout, where the model does not make it so. */
static bool is_sound(struct decoder *d, const struct record *record)
{
	const struct sample *sample = &record->sample;
	struct record parsed;

	if (sample->stack.size > sample->stack_size || sample->stack_size >= RECORD_MAX ||
	    record_size(record) >= RECORD_MAX)
		return false;
	if (!record_is_sample(record))
		return !record->layout || record->body.size % sizeof(u64) == 0;
	if (!(record->layout->sample_type & SIZED_FIELDS))
		return true;
	record_synthesize(record, d->scratch);
	return !record_parse(&parsed, (void *)d->scratch, record->layout) &&
	       parsed.body.size == record->body.size && parsed.sample.read.nr == sample->read.nr &&
	       parsed.sample.branches.nr == sample->branches.nr;
}

/* Returns whether there was one. */
static bool read_record(struct decoder *d, struct record *record)
{
	struct codec *c = &d->codec;
	int status;

	*record = (struct record){ .body.at = c->room };
	c->room_used = 0;
	if (c->rc.flags & BLOCK_FAST) {
		if (!c->rc.run.size)
			return false;
		fast_get(c->fast, &c->rc, record, &d->fast_layout, c->room);
		return true;
	}
	if (d->version != 1)
		return code_record(c, record, false);
	status = v1_next(d->v1, record);
	c->rc.failed = status < 0;
	return status > 0;
}

int decoder_next(struct decoder *d, struct record *record)
{
	struct range_coder *rc = &d->codec.rc;

	if (!rc->failed && d->in_run)
		d->in_run = read_record(d, record);
	if (!rc->failed && d->in_run)
		rc->failed = !is_sound(d, record);
	if (CPU_IS_BIG_ENDIAN && !rc->failed && d->in_run)
		record_swap(record, d->scratch, false);
	return rc->failed ? -EBADMSG : d->in_run;
}
