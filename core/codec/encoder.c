// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/codec/model.h"

/* Most records take less, so most runs end within their first block. */
#define PAYLOAD_SLACK 32

_Static_assert(sizeof(struct codec) + BLOCK_MAX + CODEC_SWAP_ROOM <= CODEC_FIXED_MEMORY,
	       "CODEC_FIXED_MEMORY must cover the codec and a payload");
_Static_assert(sizeof(struct slot) <= 24 && sizeof(struct event_state) <= 48,
	       "CODEC_MEMORY must cover what model_reset() lays out");

struct codec *encoder_init(void *memory, const struct encoder_setup *setup)
{
	struct codec *c = (struct codec *)((u8 *)memory + BLOCK_MAX + CODEC_SWAP_ROOM);

	memset(c, 0, offsetof(struct codec, stacks));
	c->bits = setup->model_bits;
	c->time_unit = setup->time_unit;
	c->rc.flags = BLOCK_RESTART | BLOCK_SEGMENT;
	c->rc.payload = memory;
	c->rc.payload_size = setup->payload_size;
	c->rc.emit = setup->emit;
	c->rc.context = setup->context;
	return c;
}

static ALWAYS_INLINE const struct record *as_stored(struct codec *c, const struct record *record,
						    struct record *copy)
{
	if (!CPU_IS_BIG_ENDIAN)
		return record;
	*copy = *record;
	record_swap(copy, (u8 *)c - CODEC_SWAP_ROOM, true);
	return copy;
}

void encoder_put(struct codec *c, const struct record *record)
{
	struct record copy;

	if (HAS_RARE_FIELDS && !c->in_run)
		fast_flush(&c->rc);
	code_record(c, (struct record *)as_stored(c, record, &copy), true);
	if (c->rc.nr_bytes + PAYLOAD_SLACK > c->rc.payload_size)
		encoder_flush(c);
}

void encoder_put_fast(struct codec *c, const struct record *record)
{
	struct record copy;

	/* Only a run of the model can declare a restart. */
	if (!HAS_RARE_FIELDS || !fast_takes(&c->rc, record) || (c->rc.flags && !c->in_run)) {
		encoder_put(c, record);
		return;
	}
	if (c->in_run)
		encoder_flush(c);
	fast_put(c->fast, &c->rc, as_stored(c, record, &copy));
}

bool encoder_repeat(struct codec *c, const struct record *record)
{
	struct record copy;

	return !c->in_run && fast_repeat(c->fast, &c->rc, as_stored(c, record, &copy));
}

void encoder_flush(struct codec *c)
{
	if (c->in_run)
		code_record(c, NULL, false);
	else if (HAS_RARE_FIELDS)
		fast_flush(&c->rc);
}

void encoder_restart(struct codec *c, unsigned int flags)
{
	encoder_flush(c);
	c->rc.flags |= BLOCK_RESTART | flags;
}

size_t encoder_pending(const struct codec *c)
{
	return c->rc.used;
}
