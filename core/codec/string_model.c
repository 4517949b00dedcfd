// SPDX-License-Identifier: MIT
/*
 * Text, and bytes of no known shape. A byte is predicted by what followed its last few bytes the
 * time before. Names recur whole, so they go by the word, and only new words are spelled.
 */
#include "core/codec/parts.h"
#include "core/codec/value.h"

#define HIGH_HALF 16

/* What is unknown after the byte @before starts from what is known of any byte. */
static u32 code_half(struct codec *c, u32 half, u32 before, u32 value)
{
	odds_t *any = c->model.text.halves[half];
	odds_t *after = &c->halves[mix(half, before) >> (35 - c->bits) << 4];
	u32 node = 1;

	for (int i = 3; i >= 0; i--) {
		bool bit;

		if (!after[node])
			after[node] = odds_borrowed(any[node]);
		bit = code_bit(&c->rc, &after[node], value >> i & 1);
		any[node] = after[node];
		node = node * 2 + bit;
	}
	return node - 16;
}

/* @recent holds the three bytes before this one, the latest at the top. */
static u8 code_byte(struct codec *c, u32 recent, u8 byte)
{
	struct text_state *text = &c->model.text;
	u32 mask = (2u << c->bits) - 1;
	u16 *last = &c->matches[recent * HASH_FACTOR >> (34 - c->bits)];
	u8 guess;

	if (!text->match_length)
		text->match = *last;
	guess = c->text[text->match++ & mask];
	if (code_bit(&c->rc, &text->matches[text->match_length], byte == guess)) {
		byte = guess;
		text->match_length += text->match_length < MATCH_LENGTH_MAX;
	} else {
		u32 high = code_half(c, HIGH_HALF, recent >> 16, byte >> 4);

		byte = high << 4 | code_half(c, high, recent >> 16, byte);
		text->match_length = 0;
	}
	*last = text->size;
	c->text[text->size++ & mask] = byte;
	return byte;
}

static void code_bytes(struct codec *c, u32 recent, u8 *bytes, u32 size)
{
	streak_end(c);
	for (u32 i = 0; i < size; i++) {
		STORE(c, bytes[i], code_byte(c, recent, bytes[i]));
		recent = recent >> 8 | (u32)bytes[i] << 16;
	}
}

void code_text(struct codec *c, u8 *text, u32 size)
{
	code_bytes(c, 0, text, size);
}

u64 code_letters(struct codec *c, u64 word)
{
	word = htole64(word);
	code_bytes(c, c->word >> 40, (u8 *)&word, sizeof(word));
	return le64toh(word);
}

u32 code_words(struct codec *c, u32 key, u8 *name, u32 size, bool is_big)
{
	enum context context = CTX_NAME;
	u32 hash = size;

	c->word = 0;
	for (u32 at = 0; at < size; at += sizeof(u64), context = CTX_NAME_REST) {
		u32 part = min(size - at, sizeof(u64));
		u64 word = load_ordered(name + at, part, CPU_IS_BIG_ENDIAN && is_big);

		word = code_expected(
			c, (struct hint){ context, key + hash, at ? mix64(0, c->word) : size },
			word);
		if (decoding(&c->rc))
			store_ordered(name + at, word, part, CPU_IS_BIG_ENDIAN && is_big);
		hash = mix64(hash, word);
		c->word = word;
	}
	return hash;
}
