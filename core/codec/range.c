// SPDX-License-Identifier: MIT
#include "core/codec/range.h"

#define RANGE_MIN  (1u << 24)
#define CODE_BYTES 4
#define RAW_STEP   12

#define ODDS_BITS  12
#define ODDS_ONE   (1 << ODDS_BITS)
#define COUNT_BITS 4
#define COUNT_MAX  ((1 << COUNT_BITS) - 1)

/* In 256ths, how far odds move towards each outcome: an average at first, then a decay. */
static const u8 rates[COUNT_MAX + 1] = { 150, 96, 68, 54, 44, 37, 32, 28,
					 24,  21, 18, 16, 14, 12, 10, 7 };

static void emit_payload(struct range_coder *rc, unsigned int more)
{
	rc->emit(rc->context, rc->flags | more, rc->payload, rc->used);
	rc->flags = 0;
	rc->used = 0;
}

static inline void shift_out(struct range_coder *rc)
{
	u32 top = rc->low >> 24;

	if (top != 0xff || !rc->nr_held) {
		for (; rc->nr_held; rc->nr_held--) {
			if (rc->used == rc->payload_size)
				emit_payload(rc, BLOCK_MORE);
			rc->payload[rc->used++] = rc->held + (top >> 8);
			rc->held = 0xff;
		}
		rc->held = top;
	}
	rc->nr_held++;
	rc->low = (u32)rc->low << 8;
}

/* A run leaves out its last bytes, which are zero. */
static void shift_in(struct range_coder *rc, u32 index)
{
	rc->code = rc->code << 8 | (index < rc->run.size ? rc->run.at[index] : 0);
	if (index >= rc->run.size + CODE_BYTES - 1)
		rc->failed = true;
}

static __attribute__((noinline)) void widen(struct range_coder *rc)
{
	do {
		if (decoding(rc))
			shift_in(rc, rc->nr_bytes + CODE_BYTES);
		else
			shift_out(rc);
		rc->nr_bytes++;
		rc->range <<= 8;
	} while (rc->range < RANGE_MIN);
}

void range_start(struct range_coder *rc)
{
	rc->range = UINT32_MAX;
	rc->nr_bytes = 0;
	rc->low = 0;
	rc->nr_held = 0;
	for (u32 i = 0; decoding(rc) && i < CODE_BYTES; i++)
		shift_in(rc, i);
}

void range_finish(struct range_coder *rc)
{
	if (decoding(rc)) {
		rc->failed |= rc->nr_bytes + 1 != rc->run.size;
		return;
	}
	/* The range holds a multiple of RANGE_MIN, and one byte names it. The second pushes it out.
	 */
	rc->low = ALIGN_UP(rc->low, RANGE_MIN);
	shift_out(rc);
	shift_out(rc);
	emit_payload(rc, 0);
}

static ALWAYS_INLINE bool decide(struct range_coder *rc, odds_t *odds, bool bit)
{
	int state = *odds;
	u32 count = state & COUNT_MAX, rate = rates[count];
	u32 one = (state >> COUNT_BITS) + ODDS_ONE / 2;
	u32 bound = (rc->range >> ODDS_BITS) * one;

	if (decoding(rc))
		bit = rc->code < bound;
	state += count < COUNT_MAX;
	/* Steps round up, so odds can reach 1 in ODDS_ONE, and no further. */
	if (bit) {
		*odds = (s16)(state + (((ODDS_ONE - 1 - one) * rate + 255) >> 8 << COUNT_BITS));
		rc->range = bound;
	} else {
		*odds = (s16)(state - (((one - 1) * rate + 255) >> 8 << COUNT_BITS));
		rc->range -= bound;
		if (decoding(rc))
			rc->code -= bound;
		else
			rc->low += bound;
	}
	return bit;
}

static __attribute__((noinline)) bool widen_after(struct range_coder *rc, bool bit)
{
	widen(rc);
	return bit;
}

/* With a tail call for the rare case, the usual one needs no frame. */
bool code_bit(struct range_coder *rc, odds_t *odds, bool bit)
{
	bit = decide(rc, odds, bit);
	return rc->range < RANGE_MIN ? widen_after(rc, bit) : bit;
}

u64 code_raw(struct range_coder *rc, unsigned int nr, u64 value)
{
	u64 result = 0;

	while (nr) {
		unsigned int step = min(nr, RAW_STEP);
		u32 mask = (1u << step) - 1;
		u32 part;

		nr -= step;
		rc->range >>= step;
		part = (decoding(rc) ? rc->code / rc->range : value >> nr) & mask;
		if (decoding(rc))
			rc->code -= part * rc->range;
		else
			rc->low += (u64)part * rc->range;
		if (rc->range < RANGE_MIN)
			widen(rc);
		result = result << step | part;
	}
	return result;
}

u32 code_tree(struct range_coder *rc, odds_t *tree, unsigned int nr, u32 value)
{
	u32 node = 1;

	for (unsigned int i = nr; i--;) {
		bool bit = value >> i & 1;

		if (!IS_ENABLED(CONFIG_OPTIMIZE_HOT)) {
			node = node * 2 + code_bit(rc, &tree[node], bit);
			continue;
		}
		node = node * 2 + decide(rc, &tree[node], bit);
		if (rc->range < RANGE_MIN)
			widen(rc);
	}
	return node - (1u << nr);
}
