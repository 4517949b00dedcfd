// SPDX-License-Identifier: MIT
/*
 * Version 1's values and text. One dictionary holds the latest new values of every sort. A value is
 * a candidate in the slot of one of its keys, a number in the dictionary, or new.
 */
#include "core/codec/v1/v1_model.h"

#define NR_CANDIDATES ARRAY_SIZE(((struct v1_slot *)0)->ids)
#define NR_KEYS	      ARRAY_SIZE(((struct v1_hint *)0)->keys)
#define HISTORIES     16

/* The slots that have been tried for a value. */
struct search {
	struct v1_slot *slots[NR_KEYS];
	u32 nr;
};

static struct v1_slot *slot_of(struct v1 *d, u32 key)
{
	struct v1_slot *slot = &d->slots[key >> (32 - d->bits)];
	u8 check = key >> 8;

	if (slot->check != check)
		*slot = (struct v1_slot){ .check = check };
	return slot;
}

static void promote(struct v1_slot *slot, u16 id)
{
	bool first = slot->ids[0] == id;

	slot->history = slot->history << 1 | first;
	if (first)
		return;
	if (slot->ids[1] != id)
		slot->ids[2] = slot->ids[1];
	slot->ids[1] = slot->ids[0];
	slot->ids[0] = id;
}

static bool was_refused(const struct search *search, u32 id)
{
	for (u32 i = 0; i < search->nr; i++) {
		const u16 *ids = search->slots[i]->ids;

		if (ids[0] == id || ids[1] == id || ids[2] == id)
			return true;
	}
	return false;
}

/* Returns the id, or 0. */
static u32 candidate(struct v1 *d, odds_t *odds, const struct v1_slot *slot,
		     const struct search *search)
{
	odds += slot->history % (HISTORIES / 2) * 2 + !slot->ids[1];
	for (size_t i = 0; i < NR_CANDIDATES && slot->ids[i]; i++, odds += HISTORIES)
		if (!was_refused(search, slot->ids[i]) && v1_bit(d, odds))
			return slot->ids[i];
	return 0;
}

/* A node of a context's tree is named by the lowest id on its upper side. */
static u32 known_id(struct v1 *d, u32 context)
{
	u32 base = context * HASH_FACTOR >> 16, mask = (2u << d->bits) - 1, id = 0;

	for (u32 bit = 1u << (d->bits - 1); bit; bit >>= 1)
		if ((id | bit) <= d->state.top_id &&
		    v1_bit(d, &d->trees[(base + (id | bit)) & mask]))
			id |= bit;
	return id;
}

static u32 next_id(struct v1 *d)
{
	struct v1_state *state = &d->state;

	if (++state->last_id >> d->bits)
		state->last_id = 1;
	state->top_id = max(state->top_id, state->last_id);
	return state->last_id;
}

u64 *v1_known(struct v1 *d, const struct v1_hint *hint, u64 *value)
{
	odds_t *odds = v1_odds(d, hint->context);
	struct search search = { .nr = 0 };
	bool known = true;
	u32 id, nearest = 0;

	do {
		struct v1_slot *slot =
			slot_of(d, mix(hint->keys[search.nr], hint->context + search.nr));

		id = candidate(d, odds + 2 + search.nr * NR_CANDIDATES * HISTORIES, slot, &search);
		nearest = nearest ?: slot->ids[0];
		search.slots[search.nr++] = slot;
	} while (!id && search.nr < NR_KEYS && hint->keys[search.nr]);
	if (!id) {
		known = v1_bit(d, odds + !nearest);
		id = known ? known_id(d, hint->context) : next_id(d);
	}
	for (u32 i = 0; i < search.nr; i++)
		promote(search.slots[i], id);
	d->nearest = d->values[nearest];
	*value = d->values[id];
	return known ? NULL : &d->values[id];
}

u64 v1_value(struct v1 *d, const struct v1_hint *hint, u64 base)
{
	u32 context = THEN(hint->context);
	u64 value, *entry = v1_known(d, hint, &value);

	if (!entry)
		return value;
	base = base ?: d->nearest;
	if (base && v1_flag(d, THEN(context)))
		return *entry = v1_delta(d, THEN(THEN(context)), base);
	return *entry = v1_delta(d, context, 0);
}

u64 v1_keyed(struct v1 *d, u32 context, u32 key)
{
	return v1_value(d, &(struct v1_hint){ context, { key } }, 0);
}

/* A new address is its line of 256 bytes, and a new line its region of 64 KiB. */
u64 v1_address(struct v1 *d, const struct v1_hint *hint, u64 base)
{
	struct v1_hint near = { THEN(hint->context), { hint->keys[0], hint->keys[1] } };
	u64 value, line, *entry = v1_known(d, hint, &value), *new_line;

	if (!entry)
		return value;
	new_line = v1_known(d, &near, &line);
	if (new_line) {
		near.context = THEN(near.context);
		near.keys[1] = mix64(1, base >> 16);
		line = v1_value(d, &near, base >> 16) << 8;
		*new_line = line |= v1_raw(d, 8);
	}
	value = line << 8 | v1_raw(d, 6) << 2;
	return *entry = value | v1_tree(d, v1_odds(d, V1_IP), 2);
}

static u32 half_byte(struct v1 *d, u32 half, u32 before)
{
	odds_t *any = v1_odds(d, CASE(V1_LETTER, half));
	odds_t *after = &d->trees[mix(half, before) * HASH_FACTOR >> (35 - d->bits) << 4];
	u32 node = 1;

	for (bool bit; node < 16; node = node * 2 + bit) {
		after[node] = after[node] ?: odds_borrowed(any[node]);
		bit = v1_bit(d, &after[node]);
		any[node] = after[node];
	}
	return node - 16;
}

/* @recent holds the four bytes before the first, the latest at the top. */
static void spell(struct v1 *d, u32 recent, u8 *bytes, u32 size)
{
	struct v1_state *state = &d->state;
	u32 mask = (2u << d->bits) - 1;

	for (u8 *at = bytes; at < bytes + size; recent = recent >> 8 | (u32)*at++ << 24) {
		u16 *last = &d->matches[(recent >> 8) * HASH_FACTOR >> (34 - d->bits)];

		if (!state->match_length)
			state->match = *last;
		*at = d->text[state->match++ & mask];
		if (v1_bit(d, v1_odds(d, V1_MATCH) + state->match_length)) {
			state->match_length += state->match_length < 15;
		} else {
			u32 high = half_byte(d, 16, recent >> 24);

			*at = high << 4 | half_byte(d, high, recent >> 24);
			state->match_length = 0;
		}
		*last = state->text_size;
		d->text[state->text_size++ & mask] = *at;
	}
}

void v1_text(struct v1 *d, u8 *text, u32 size)
{
	spell(d, 0, text, size);
}

u32 v1_words(struct v1 *d, u32 key, u8 *name, u32 size, bool is_big)
{
	u64 word = 0;
	u32 hash = size;

	for (u32 at = 0; at < size; at += sizeof(u64)) {
		struct v1_hint hint = { CASE(V1_NAME, !at),
					{ mix(key, hash), mix64(at ? 1 : size, word) } };
		u32 part = min(size - at, sizeof(u64)), recent = word >> 32;
		u64 *entry = v1_known(d, &hint, &word);
		u8 letters[sizeof(u64)];

		if (entry) {
			spell(d, recent, letters, part);
			*entry = word = load_le(letters, part);
		}
		store_ordered(name + at, word, part, is_big);
		hash = mix64(hash, word);
	}
	return hash;
}
