/* SPDX-License-Identifier: MIT */
/*
 * What all the parts of a record are coded with: guesses, symbols and numbers.
 *
 * Most of a record is as the model guessed. A right guess is only counted, and one symbol then says
 * how many came in a row. The decoder reads that symbol before the first of them, so nothing else
 * may be coded until the streak has ended.
 */
#pragma once

#include "core/codec/model.h"

void symbols_init(struct codec *c);
void cdf_halve(union cdf *cdf);

/* A symbol weighs 1, and this much more for each time that it has come. */
#define COUNT_WEIGHT 16

/* Higher symbols lie lower in the range. */
static ALWAYS_INLINE u32 cdf_start(const union cdf *cdf, size_t symbol)
{
	return cdf->from[symbol + 1] * COUNT_WEIGHT + NR_SYMBOLS - 1 - symbol;
}

static HOT_INLINE u32 code_symbol_inline(struct codec *c, union cdf *cdf, size_t symbol)
{
	struct range_coder *rc = &c->rc;
	u32 total = cdf->from[0], unit = (u64)rc->range * c->inverses[total] >> 32;
	union cdf sum;

	if (decoding(rc))
		for (symbol = 0; cdf_start(cdf, symbol) * unit > rc->code;)
			symbol++;
	range_narrow(rc, unit, cdf_start(cdf, symbol),
		     (cdf->from[symbol] - cdf->from[symbol + 1]) * COUNT_WEIGHT + 1);
	for (size_t i = 0; i < ARRAY_SIZE(cdf->words); i++)
		sum.words[i] = cdf->words[i] + c->steps[symbol].words[i];
	*cdf = sum;
	if (total == UINT8_MAX - 1)
		cdf_halve(cdf);
	range_normalize(rc);
	return symbol;
}

/* One of NR_SYMBOLS, when no streak is under way. */
u32 code_symbol(struct codec *c, union cdf *cdf, u32 symbol);

bool code_streak(struct codec *c);
void streak_flush(struct codec *c);

static HOT_INLINE bool code_guess(struct codec *c, bool is_right)
{
	if (decoding(&c->rc) || !is_right)
		return code_streak(c);
	c->streak.length++;
	return true;
}

static HOT_INLINE void streak_end(struct codec *c)
{
	if (c->streak.length)
		streak_flush(c);
	if (decoding(&c->rc))
		c->streak.ends_wrong = false;
}

static HOT_INLINE u64 code_noise(struct codec *c, unsigned int nr, u64 value)
{
	if (IS_ENABLED(CONFIG_OPTIMIZE_HOT) && nr <= RAW_STEP)
		return code_few_bits(&c->rc, nr, value);
	return code_raw(&c->rc, nr, value);
}

/* A number that is known to have @length bits. */
static HOT_INLINE u64 code_digits(struct codec *c, u32 length, u64 value)
{
	u64 rest;

	if (length <= 1)
		return length;
	rest = code_noise(c, length - 1, value);
	return decoding(&c->rc) ? BIT(length - 1) | rest : value;
}

/* For a value that is likely to lie near @base. */
u64 code_number(struct codec *c, enum number_context context, u64 base, u64 value);

/* For one that is likely to be @base itself. */
static HOT_INLINE u64 code_steady(struct codec *c, enum number_context context, u64 base, u64 value)
{
	return code_guess(c, value == base) ? base : code_number(c, context, base, value);
}
