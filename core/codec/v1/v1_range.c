// SPDX-License-Identifier: MIT
/* Version 1's range coder, which moves by single bytes, and its numbers. */
#include "core/codec/v1/v1_model.h"

#define RANGE_FLOOR (1u << 24)
#define CODE_BYTES  4

#define LENGTH_BITS   5
#define LENGTH_ESCAPE ((1 << LENGTH_BITS) - 1)
#define LONG_BITS     6
#define TOP_BITS      2

/* Where each tree lies in a context's odds. The first of all is free, and holds the sign. */
#define LONG_AT (1 << LENGTH_BITS)
#define TOP_AT	(LONG_AT + (1 << LONG_BITS))

/* A run leaves out its last bytes, which are zero. */
static void shift_in(struct v1 *d, u32 index)
{
	d->code = d->code << 8 | (index < d->run.size ? d->run.at[index] : 0);
	d->failed |= index >= d->run.size + CODE_BYTES - 1;
}

static void widen(struct v1 *d)
{
	for (; d->range < RANGE_FLOOR; d->range <<= 8)
		shift_in(d, CODE_BYTES + d->nr_bytes++);
}

void v1_range_start(struct v1 *d)
{
	d->range = UINT32_MAX;
	d->nr_bytes = 0;
	for (u32 i = 0; i < CODE_BYTES; i++)
		shift_in(d, i);
}

u32 v1_bounded(struct v1 *d, u64 value, u32 limit)
{
	d->failed |= value > limit;
	return value > limit ? 0 : value;
}

odds_t *v1_odds(struct v1 *d, u32 context)
{
	return &d->odds[context * HASH_FACTOR >> (31 - d->bits)];
}

bool v1_bit(struct v1 *d, odds_t *odds)
{
	u32 bound = (d->range >> ODDS_BITS) * odds_of_one(*odds);
	bool bit = d->code < bound;

	*odds = odds_after(*odds, bit);
	d->range = bit ? bound : d->range - bound;
	d->code -= bit ? 0 : bound;
	widen(d);
	return bit;
}

u64 v1_raw(struct v1 *d, u32 nr)
{
	u64 result = 0;

	for (u32 step; (step = min(nr, RAW_STEP)); nr -= step) {
		u32 part;

		d->range >>= step;
		part = d->code / d->range & ((1u << step) - 1);
		d->code -= part * d->range;
		widen(d);
		result = result << step | part;
	}
	return result;
}

u32 v1_tree(struct v1 *d, odds_t *tree, u32 nr)
{
	u32 node = 1;

	while (!(node >> nr))
		node = node * 2 + v1_bit(d, &tree[node]);
	return node - (1u << nr);
}

bool v1_flag(struct v1 *d, u32 context)
{
	return v1_bit(d, v1_odds(d, context));
}

u64 v1_number(struct v1 *d, u32 context)
{
	odds_t *trees = v1_odds(d, context);
	u32 length = v1_tree(d, trees, LENGTH_BITS), top, rest;
	u64 high;

	if (length == LENGTH_ESCAPE)
		length += v1_tree(d, trees + LONG_AT, LONG_BITS);
	length = v1_bounded(d, length, 64);
	if (length <= 1)
		return length;
	top = min(length - 1, TOP_BITS);
	rest = length - 1 - top;
	high = 1u << top | v1_tree(d, trees + TOP_AT + (length << TOP_BITS), top);
	return high << rest | v1_raw(d, rest);
}

u64 v1_delta(struct v1 *d, u32 context, u64 base)
{
	u64 sign = v1_flag(d, context) ? UINT64_MAX : 0;

	return base + (v1_number(d, context) ^ sign);
}
