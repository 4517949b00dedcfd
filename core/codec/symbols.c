// SPDX-License-Identifier: MIT
#include "core/codec/symbols.h"

/* So many were right, or all up to the end of the streak. */
#define ALL_RIGHT (NR_SYMBOLS - 1)

/* A number is at least so much longer. */
#define LONGER (NR_SYMBOLS - 1)

void symbols_init(struct codec *c)
{
	for (u32 symbol = 0; symbol < NR_SYMBOLS; symbol++)
		for (u32 i = 0; i <= NR_SYMBOLS; i++)
			c->steps[symbol].from[i] = i <= symbol;
	for (u32 i = 0; i <= UINT8_MAX; i++)
		c->inverses[i] = UINT32_MAX / (i * COUNT_WEIGHT + NR_SYMBOLS);
}

void cdf_halve(union cdf *cdf)
{
	for (u32 i = 0; i < NR_SYMBOLS; i++)
		cdf->from[i] /= 2;
}

u32 code_symbol(struct codec *c, union cdf *cdf, u32 symbol)
{
	return code_symbol_inline(c, cdf, symbol);
}

static HOT_INLINE u32 code_length(struct codec *c, u32 length)
{
	u32 key = c->streak.key;

	length = code_symbol_inline(c, &c->model.cdfs.streaks[pick(key, NR_STREAKS)], length);
	c->streak.key = mix(key, length + 1);
	return length;
}

static NOINLINE void put_all_right(struct codec *c)
{
	code_length(c, ALL_RIGHT);
	c->streak.length -= ALL_RIGHT;
}

/* The encoder comes here only with a wrong guess. */
bool code_streak(struct codec *c)
{
	struct streak *streak = &c->streak;

	if (!decoding(&c->rc)) {
		while (streak->length >= ALL_RIGHT)
			put_all_right(c);
		code_length(c, streak->length);
		streak->length = 0;
		return false;
	}
	if (!streak->length && !streak->ends_wrong) {
		streak->length = code_length(c, 0);
		streak->ends_wrong = streak->length < ALL_RIGHT;
	}
	if (!streak->length)
		return streak->ends_wrong = false;
	streak->length--;
	return true;
}

void streak_flush(struct codec *c)
{
	while (!decoding(&c->rc) && c->streak.length > ALL_RIGHT)
		put_all_right(c);
	c->streak.length = 0;
	if (!decoding(&c->rc))
		code_length(c, ALL_RIGHT);
}

/* The distance, with its sign as the lowest bit: its length in bits, and the rest as it is. */
u64 code_number(struct codec *c, enum number_context context, u64 base, u64 value)
{
	union cdf *cdf = c->model.cdfs.numbers[context];
	u64 folded = (value - base) << 1 ^ (u64)((s64)(value - base) >> 63);
	u32 wanted = bit_length(folded), length = 0, part;

	streak_end(c);
	do {
		part = code_symbol_inline(c, cdf++, min(wanted - length, LONGER));
		length += part;
	} while (part == LONGER && length <= 64);
	folded = code_digits(c, bounded(c, length, 64), folded);
	return decoding(&c->rc) ? base + (folded >> 1 ^ -(folded & 1)) : value;
}
