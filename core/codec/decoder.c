// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/codec/model.h"

#define SIZED_FIELDS                                                                              \
	(PERF_SAMPLE_READ | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_STACK_USER | \
	 PERF_SAMPLE_AUX)

struct decoder_memory {
	u64 room[2 * RECORD_MAX / sizeof(u64)];
	/* Chains grow downwards from the end, and a failed one is read just past it. */
	u64 chain[RECORD_MAX / sizeof(u64)], past_chain[2];
	u64 synthesized[RECORD_MAX / sizeof(u64)];
	u64 codec[CODEC_MEMORY(CODEC_MODEL_BITS_MAX) / sizeof(u64)];
};

_Static_assert(sizeof(struct decoder_memory) <= DECODER_MEMORY, "DECODER_MEMORY is too small");

struct codec *decoder_init(void *memory)
{
	struct decoder_memory *parts = memory;
	struct codec *c = (struct codec *)parts->codec;

	memset(parts, 0, offsetof(struct decoder_memory, codec) + sizeof(*c));
	c->rc.is_decoder = true;
	c->rc.failed = true;
	c->room = (u8 *)parts->room;
	c->chain_end = parts->past_chain;
	return c;
}

int decoder_start(struct codec *c, unsigned int flags, const void *run, size_t size)
{
	/* A run that was left half-way has left the model behind the encoder's. */
	bool in_step = flags & BLOCK_RESTART || (!c->rc.failed && !c->in_run);

	c->rc.failed = !in_step || !size || size > RUN_MAX;
	if (flags & BLOCK_HURRIED) {
		c->rc.failed |= !!(flags & BLOCK_RESTART);
		memset(c->hurried, 0, sizeof(c->hurried));
	}
	c->rc.flags = flags;
	c->rc.run = (struct bytes){ run, size };
	c->in_run = false;
	return c->rc.failed ? -EBADMSG : 0;
}

/* The parser is the judge of what fits a layout, where the model does not make it so. */
static bool is_sound(struct codec *c, const struct record *record)
{
	struct decoder_memory *parts = container_of((void *)c, struct decoder_memory, codec);
	const struct sample *sample = &record->sample;
	struct record parsed;

	if (sample->stack.size > sample->stack_size || sample->stack_size >= RECORD_MAX ||
	    record_size(record) >= RECORD_MAX)
		return false;
	if (!record_is_sample(record))
		return !record->layout || record->body.size % sizeof(u64) == 0;
	if (!(record->layout->sample_type & SIZED_FIELDS))
		return true;
	record_synthesize(record, parts->synthesized);
	return !record_parse(&parsed, (void *)parts->synthesized, record->layout) &&
	       parsed.body.size == record->body.size && parsed.sample.read.nr == sample->read.nr &&
	       parsed.sample.branches.nr == sample->branches.nr;
}

int decoder_next(struct codec *c, struct record *record)
{
	bool more;

	if (c->rc.failed)
		return -EBADMSG;
	if (!c->rc.run.at)
		return 0;
	*record = (struct record){ .body.at = c->room };
	c->room_used = 0;
	more = c->rc.flags & BLOCK_HURRIED ? c->rc.run.size : code_record(c, record, false);
	if (more && c->rc.flags & BLOCK_HURRIED)
		hurried_get(c->hurried, &c->rc, record, &c->layout);
	if (!more)
		c->rc.run.at = NULL;
	else if (!c->rc.failed)
		c->rc.failed = !is_sound(c, record);
	return c->rc.failed ? -EBADMSG : more;
}
