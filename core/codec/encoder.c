// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/codec/model.h"

/* Most records take less, so most runs end within their first block. */
#define PAYLOAD_SLACK 32

_Static_assert(sizeof(struct codec) + ODDS_WINDOW * sizeof(odds_t) + BLOCK_MAX <=
		       CODEC_FIXED_MEMORY,
	       "CODEC_MEMORY must cover what model_reset() lays out");

struct codec *encoder_init(void *memory, const struct encoder_setup *setup)
{
	struct codec *c = (struct codec *)((u8 *)memory + BLOCK_MAX);

	memset(c, 0, offsetof(struct codec, model));
	c->bits = setup->model_bits;
	c->time_unit = setup->time_unit;
	c->rc.flags = BLOCK_RESTART | BLOCK_SEGMENT;
	c->rc.payload = memory;
	c->rc.payload_size = setup->payload_size;
	c->rc.emit = setup->emit;
	c->rc.context = setup->context;
	return c;
}

void encoder_put(struct codec *c, const struct record *record)
{
	if (HAS_RARE_FIELDS && !c->in_run)
		hurried_flush(&c->rc);
	code_record(c, (struct record *)record, true);
	if (c->rc.nr_bytes + PAYLOAD_SLACK > c->rc.payload_size)
		encoder_flush(c);
}

void encoder_hurry(struct codec *c, const struct record *record)
{
	/* Only a run of the model can declare a restart. */
	if (!HAS_RARE_FIELDS || !hurried_takes(&c->rc, record) || (c->rc.flags && !c->in_run)) {
		encoder_put(c, record);
		return;
	}
	if (c->in_run)
		encoder_flush(c);
	hurried_put(c->hurried, &c->rc, record);
}

void encoder_flush(struct codec *c)
{
	if (c->in_run)
		code_record(c, NULL, false);
	else if (HAS_RARE_FIELDS)
		hurried_flush(&c->rc);
}

void encoder_restart(struct codec *c, unsigned int flags)
{
	encoder_flush(c);
	c->rc.flags |= BLOCK_RESTART | flags;
}
