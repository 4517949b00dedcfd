/* SPDX-License-Identifier: MIT */
/* The odds of a binary decision, in both versions of the format. */
#pragma once

#include "core/lib/types.h"

/*
 * How likely a decision is to be 1: a signed distance from one half in the high twelve bits, and
 * in the low four how often it has been used. Zeroed memory is therefore a model that knows
 * nothing.
 */
typedef s16 odds_t;

#define ODDS_BITS	12
#define ODDS_ONE	(1 << ODDS_BITS)
#define ODDS_COUNT_BITS 4
#define ODDS_COUNT_MAX	((1 << ODDS_COUNT_BITS) - 1)

/* In ODDS_ONE. */
static ALWAYS_INLINE u32 odds_of_one(odds_t odds)
{
	return (odds >> ODDS_COUNT_BITS) + ODDS_ONE / 2;
}

static ALWAYS_INLINE odds_t odds_after(odds_t odds, bool bit)
{
	/* In 256ths, how far odds move towards each outcome: an average at first, then a decay. */
	static const u8 rates[ODDS_COUNT_MAX + 1] = { 150, 96, 68, 54, 44, 37, 32, 28,
						      24,  21, 18, 16, 14, 12, 10, 7 };
	u32 count = odds & ODDS_COUNT_MAX, one = odds_of_one(odds);
	/* Steps round up, so odds can reach 1 in ODDS_ONE, and no further. */
	u32 step = ((bit ? ODDS_ONE - 1 - one : one - 1) * rates[count] + 255) >>
		   8 << ODDS_COUNT_BITS;

	return (odds_t)(odds + (count < ODDS_COUNT_MAX) + (bit ? step : -step));
}

/* A start for a context that is new: the same chance, held less firmly. */
static ALWAYS_INLINE odds_t odds_borrowed(odds_t odds)
{
	return (odds_t)((odds & ~ODDS_COUNT_MAX) | 2);
}
