// SPDX-License-Identifier: MIT
/*
 * Text, and bytes of no known shape. A byte is predicted by what followed its last few bytes the
 * time before. Names recur whole, so they go by the word, and only new words are spelled.
 */
#include <string.h>

#include "core/codec/model.h"

#define MATCH_LENGTH_MAX 15

/* A half of a byte. What is unknown after @before starts from what is known of any byte. */
static u32 code_half(struct codec *c, u32 half, u32 before, u32 value)
{
	odds_t *any = odds_of(c, CASE(CTX_LETTER, half));
	odds_t *after = &c->trees[mix(half, before) * HASH_FACTOR >> (35 - c->bits) << 4];
	u32 node = 1;

	for (int i = 3; i >= 0; i--) {
		bool bit;

		if (!after[node])
			after[node] = (any[node] & ~15) | 2;
		bit = code_bit(&c->rc, &after[node], value >> i & 1);
		any[node] = after[node];
		node = node * 2 + bit;
	}
	return node - 16;
}

/* @recent holds the four bytes before this one, the latest at the top. */
static u8 code_byte(struct codec *c, u32 recent, u8 byte)
{
	struct model *model = &c->model;
	u32 mask = (2u << c->bits) - 1;
	u16 *last = &c->matches[(recent >> 8) * HASH_FACTOR >> (34 - c->bits)];
	u8 guess;

	if (!model->match_length)
		model->match = *last;
	guess = c->text[model->match++ & mask];
	if (code_bit(&c->rc, odds_of(c, CTX_MATCH) + model->match_length, byte == guess)) {
		byte = guess;
		model->match_length += model->match_length < MATCH_LENGTH_MAX;
	} else {
		u32 high = code_half(c, 16, recent >> 24, byte >> 4);

		byte = high << 4 | code_half(c, high, recent >> 24, byte);
		model->match_length = 0;
	}
	*last = model->text_size;
	c->text[model->text_size++ & mask] = byte;
	return byte;
}

static void code_bytes(struct codec *c, u32 recent, u8 *bytes, u32 size)
{
	for (u32 i = 0; i < size; i++) {
		STORE(c, bytes[i], code_byte(c, recent, bytes[i]));
		recent = recent >> 8 | (u32)bytes[i] << 24;
	}
}

void code_text(struct codec *c, u8 *text, u32 size)
{
	code_bytes(c, 0, text, size);
}

u32 code_name(struct codec *c, u32 key, u8 *name, u32 size)
{
	u64 before = 0;
	u32 hash = size;

	for (u32 at = 0; at < size; at += sizeof(u64)) {
		struct hint hint = { CASE(CTX_NAME, !at),
				     { mix(key, hash), mix64(at ? 1 : size, before) } };
		u32 part = min(size - at, sizeof(u64));
		u64 word = load_bytes(name + at, part);
		u64 *entry = code_known(c, &hint, &word);

		if (entry) {
			code_bytes(c, before >> 32, (u8 *)&word, part);
			*entry = word;
		}
		if (decoding(&c->rc))
			memcpy(name + at, &word, part);
		hash = mix64(hash, word);
		before = word;
	}
	return hash;
}
