/* SPDX-License-Identifier: MIT */
/*
 * The range coder, with adaptive decisions and raw bits.
 *
 * Every code_ function in this folder serves both directions. The encoder passes a value and gets
 * it back; the decoder's argument is ignored, and it gets what the encoder passed. On the device
 * decoding() is a constant, so no decoder is left in it.
 *
 * The decoder never stops half-way: on bad input it sets @failed and goes on with values that are
 * in bounds, and the record is thrown away.
 */
#pragma once

#include "core/block/block.h"
#include "core/codec/codec.h"
#include "core/codec/odds.h"

#define RANGE_MIN (1u << 16)
#define RAW_STEP  12

struct range_coder {
	u32 range;
	u32 nr_bytes; /* that this run has taken so far, in digits of two */

	/* The encoder's. A carry can still change @held, and the @nr_held - 1 digits of all ones
	 * after it. */
	u64 low;
	u32 nr_held;
	u16 held;
	unsigned int flags; /* of the next payload */
	size_t used, payload_size;
	u8 *payload;
	payload_fn *emit;
	void *context;

	/* The decoder's. */
	bool is_decoder, failed;
	u32 code;
	struct bytes run;
};

static inline bool decoding(const struct range_coder *rc)
{
#ifdef MOTE_HOST
	return rc->is_decoder;
#else
	return false;
#endif
}

void range_start(struct range_coder *rc);
/* Ends the run: the encoder emits it, and the decoder fails unless it has used it up exactly. */
void range_finish(struct range_coder *rc);

bool code_bit(struct range_coder *rc, odds_t *odds, bool bit);
/* The low @nr bits of @value, 0 to 64, with even odds. */
u64 code_raw(struct range_coder *rc, unsigned int nr, u64 value);
/* The low @nr bits of @value from the top, each under those before it: 1 << @nr odds. */
u32 code_tree(struct range_coder *rc, odds_t *tree, unsigned int nr, u32 value);

void range_widen(struct range_coder *rc);

static ALWAYS_INLINE void range_normalize(struct range_coder *rc)
{
	if (rc->range < RANGE_MIN)
		range_widen(rc);
}

/* Goes on with @size units of the range, from unit @start. */
static ALWAYS_INLINE void range_narrow(struct range_coder *rc, u32 unit, u32 start, u32 size)
{
	u32 skipped = start * unit;

	if (decoding(rc))
		rc->code -= skipped;
	else
		rc->low += skipped;
	rc->range = size * unit;
}

/* code_raw() for at most RAW_STEP bits. */
static HOT_INLINE u32 code_few_bits(struct range_coder *rc, unsigned int nr, u32 value)
{
	u32 unit = rc->range >> nr;

	value = (decoding(rc) ? rc->code / unit : value) & ((1u << nr) - 1);
	range_narrow(rc, unit, value, 1);
	range_normalize(rc);
	return value;
}
