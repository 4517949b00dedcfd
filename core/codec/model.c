// SPDX-License-Identifier: MIT
/* The model's memory, and the outline of a run: a restart's declaration, then records. */
#include <string.h>

#include "core/codec/model.h"

#define MODEL_BITS_SIZE 4

/*
 * A run must spend a byte on each WORK_PER_BYTE of what it decodes to, so that a small file cannot
 * keep the host busy for long. Real records seldom come near that.
 */
#define WORK_PER_BYTE	1024
#define WORK_PER_RECORD 64

static void *carve(u8 **next, size_t size)
{
	*next += size;
	return *next - size;
}

void model_reset(struct codec *c)
{
	size_t unit = (size_t)1 << c->bits;
	u8 *next = (u8 *)(c + 1);

	c->values = carve(&next, unit * sizeof(*c->values));
	c->slots = carve(&next, unit * sizeof(*c->slots));
	c->index = carve(&next, 2 * unit * sizeof(*c->index));
	c->trees = carve(&next, 2 * unit * sizeof(*c->trees));
	c->odds = carve(&next, (2 * unit + ODDS_WINDOW) * sizeof(*c->odds));
	c->text = carve(&next, 2 * unit);
	c->matches = carve(&next, unit / 4 * sizeof(*c->matches));
	memset(&c->model, 0, next - (u8 *)&c->model);
}

u32 bounded(struct codec *c, u64 value, u32 limit)
{
	if (!decoding(&c->rc) || value <= limit)
		return value;
	c->rc.failed = true;
	return 0;
}

void *field_room(struct codec *c, const void *at, u32 size)
{
	c->work += size;
	if (!decoding(&c->rc))
		return (void *)at;
	/* There is RECORD_MAX more behind the room, for a field that overflows it. */
	c->room_used = bounded(c, c->room_used, RECORD_MAX);
	at = c->room + c->room_used;
	c->room_used += ALIGN_UP(size, sizeof(u64));
	return (void *)at;
}

void *code_size(struct codec *c, u32 key, struct bytes *bytes)
{
	struct hint hint = { CTX_SIZE, { mix(key, c->model.name), key } };
	u32 size = bounded(c, code_value(c, &hint, 0, bytes->size), RECORD_MAX);
	u8 *at = field_room(c, bytes->at, size);

	STORE(c, *bytes, ((struct bytes){ at, size }));
	return at;
}

static void start_run(struct codec *c)
{
	struct range_coder *rc = &c->rc;

	range_start(rc);
	c->in_run = true;
	c->work = 0;
	if (!(rc->flags & BLOCK_RESTART))
		return;
	c->bits = CODEC_MODEL_BITS_MIN +
		  bounded(c, code_raw(rc, MODEL_BITS_SIZE, c->bits - CODEC_MODEL_BITS_MIN),
			  CODEC_MODEL_BITS_MAX - CODEC_MODEL_BITS_MIN);
	model_reset(c);
	c->time_unit = code_number(c, CTX_TIME_REST, c->time_unit);
}

bool code_record(struct codec *c, struct record *record, bool more)
{
	struct range_coder *rc = &c->rc;

	if (!c->in_run)
		start_run(c);
	if (!code_bit(rc, &c->model.more, more)) {
		range_finish(rc);
		c->in_run = false;
		return false;
	}

	code_head(c, record);
	code_ids(c, record);
	if (record_is_sample(record)) {
		code_sample(c, record);
	} else {
		code_time(c, record, c->next_kind[0]);
		code_body(c, record);
	}

	c->thread->kinds = c->next_kind[0];
	c->thread->kind = c->next_kind[1];
	c->work += WORK_PER_RECORD;
	while (c->work / WORK_PER_BYTE > rc->nr_bytes)
		code_raw(rc, 8, 0);
	return true;
}
