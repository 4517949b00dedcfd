// SPDX-License-Identifier: MIT
#include "core/codec/range.h"

#define DIGIT_BITS 16
#define DIGIT_MAX  UINT16_MAX

static void emit_payload(struct range_coder *rc, unsigned int more)
{
	rc->emit(rc->context, rc->flags | more, rc->payload, rc->used);
	rc->flags = 0;
	rc->used = 0;
}

static void put_byte(struct range_coder *rc, u8 byte)
{
	if (rc->used == rc->payload_size)
		emit_payload(rc, BLOCK_MORE);
	rc->payload[rc->used++] = byte;
}

/* @top is the next digit, with a carry above it. */
static NOINLINE void put_digit(struct range_coder *rc, u32 top)
{
	if (top != DIGIT_MAX || !rc->nr_held) {
		for (; rc->nr_held; rc->nr_held--) {
			u32 digit = rc->held + (top >> DIGIT_BITS);

			put_byte(rc, digit >> 8);
			put_byte(rc, digit);
			rc->held = DIGIT_MAX;
		}
		rc->held = top;
	}
	rc->nr_held++;
}

/* A run leaves out its last digit, which is zero. */
static void get_digit(struct range_coder *rc, u32 at)
{
	rc->code <<= DIGIT_BITS;
	if (at + 1 < rc->run.size)
		rc->code |= rc->run.at[at] << 8 | rc->run.at[at + 1];
	rc->failed |= at > rc->run.size;
}

void range_widen(struct range_coder *rc)
{
	u32 top = rc->low >> DIGIT_BITS;
	size_t used = rc->used;
	u16 digit = htobe16(rc->held + (top >> DIGIT_BITS));

	rc->low = (u32)rc->low << DIGIT_BITS;
	rc->range <<= DIGIT_BITS;
	rc->nr_bytes += sizeof(digit);
	if (decoding(rc)) {
		get_digit(rc, rc->nr_bytes + sizeof(digit));
	} else if (IS_ENABLED(CONFIG_OPTIMIZE_HOT) && rc->nr_held == 1 && top != DIGIT_MAX &&
		   used + sizeof(digit) <= rc->payload_size) {
		rc->held = top;
		rc->used = used + sizeof(digit);
		memcpy(rc->payload + used, &digit, sizeof(digit));
	} else {
		put_digit(rc, top);
	}
}

void range_start(struct range_coder *rc)
{
	rc->range = UINT32_MAX;
	rc->nr_bytes = 0;
	rc->low = 0;
	rc->nr_held = 0;
	if (decoding(rc)) {
		get_digit(rc, 0);
		get_digit(rc, sizeof(u16));
	}
}

void range_finish(struct range_coder *rc)
{
	if (decoding(rc)) {
		rc->failed |= rc->nr_bytes + sizeof(u16) != rc->run.size;
		return;
	}
	/* The range holds a multiple of RANGE_MIN, and one digit names it. A zero pushes that out.
	 */
	put_digit(rc, ALIGN_UP(rc->low, RANGE_MIN) >> DIGIT_BITS);
	put_digit(rc, 0);
	emit_payload(rc, 0);
}

bool code_bit(struct range_coder *rc, odds_t *odds, bool bit)
{
	u32 bound = (rc->range >> ODDS_BITS) * odds_of_one(*odds);

	if (decoding(rc))
		bit = rc->code < bound;
	if (bit) {
		*odds = odds_after(*odds, true);
		rc->range = bound;
	} else {
		*odds = odds_after(*odds, false);
		range_narrow(rc, 1, bound, rc->range - bound);
	}
	range_normalize(rc);
	return bit;
}

u64 code_raw(struct range_coder *rc, unsigned int nr, u64 value)
{
	u64 result = 0;

	while (nr) {
		unsigned int step = min(nr, RAW_STEP);

		nr -= step;
		result = result << step | code_few_bits(rc, step, value >> nr);
	}
	return result;
}

u32 code_tree(struct range_coder *rc, odds_t *tree, unsigned int nr, u32 value)
{
	u32 node = 1;

	for (unsigned int i = nr; i--;)
		node = node * 2 + code_bit(rc, &tree[node], value >> i & 1);
	return node - (1u << nr);
}
