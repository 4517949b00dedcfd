// SPDX-License-Identifier: MIT
/* Numbers: their length in bits, a few bits under that length, and the rest as they are. */
#include "core/codec/model.h"

#define LENGTH_BITS   5
#define LENGTH_ESCAPE ((1 << LENGTH_BITS) - 1)
#define LONG_BITS     6
#define TOP_BITS      2

/* Where each tree lies in a context's odds. The first of all is free, and holds the sign. */
#define LONG_AT (1 << LENGTH_BITS)
#define TOP_AT	(LONG_AT + (1 << LONG_BITS))

bool code_flag(struct codec *c, u32 context, bool flag)
{
	return code_bit(&c->rc, odds_of(c, context), flag);
}

u64 code_number(struct codec *c, u32 context, u64 value)
{
	struct range_coder *rc = &c->rc;
	odds_t *trees = odds_of(c, context);
	unsigned int wanted = bit_length(value);
	unsigned int length = code_tree(rc, trees, LENGTH_BITS, min(wanted, LENGTH_ESCAPE));
	unsigned int top, rest;
	u64 high;

	if (length == LENGTH_ESCAPE)
		length += code_tree(rc, trees + LONG_AT, LONG_BITS, wanted - LENGTH_ESCAPE);
	length = bounded(c, length, 64);
	if (length <= 1)
		return length;

	top = min(length - 1, TOP_BITS);
	rest = length - 1 - top;
	high = 1u << top | code_tree(rc, trees + TOP_AT + (length << TOP_BITS), top, value >> rest);
	return high << rest | code_raw(rc, rest, value);
}

u64 code_delta(struct codec *c, u32 context, u64 base, u64 value)
{
	u64 delta = value - base;
	u64 sign = code_flag(c, context, delta >> 63) ? UINT64_MAX : 0;

	return base + (code_number(c, context, delta ^ sign) ^ sign);
}
