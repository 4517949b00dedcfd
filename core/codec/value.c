// SPDX-License-Identifier: MIT
/*
 * Values that recur: addresses, tasks, pieces of names, the fields of tracepoints.
 *
 * One dictionary holds the latest new values of every sort, numbered as they came. A value is the
 * first of these that fits: a candidate in the slot of one of its keys, a number in the
 * dictionary, or new.
 */
#include "core/codec/model.h"

#define HISTORY_MASK 7
#define NR_HISTORIES (2 * (HISTORY_MASK + 1))
#define LINE_BITS    8
#define REGION_BITS  16

static struct slot *slot_of(struct codec *c, u32 key)
{
	struct slot *slot = &c->slots[key >> (32 - c->bits)];
	u8 check = key >> 8;

	if (slot->check != check)
		*slot = (struct slot){ .check = check };
	return slot;
}

static void promote(struct slot *slot, u16 id)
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

/* The slots that have been tried for a value. */
struct search {
	struct slot *slots[NR_KEYS];
	u32 nr;
};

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
static u32 code_candidate(struct codec *c, odds_t *odds, const struct slot *slot,
			  const struct search *search, u64 value)
{
	odds += (slot->history & HISTORY_MASK) * 2 + !slot->ids[1];
	for (int i = 0; i < NR_CANDIDATES && slot->ids[i]; i++, odds += NR_HISTORIES) {
		u32 id = slot->ids[i];

		if (!was_refused(search, id) && code_bit(&c->rc, odds, c->values[id] == value))
			return id;
	}
	return 0;
}

/*
 * Each context learns how often it uses each id. A node of its tree is named by the lowest id on
 * its upper side, so the tree keeps what it has learned as the dictionary grows.
 */
static u32 code_id(struct codec *c, u32 context, u32 wanted)
{
	u32 base = context * HASH_FACTOR >> 16, mask = (2u << c->bits) - 1;
	u32 id = 0;

	for (u32 bit = 1u << (c->bits - 1); bit; bit >>= 1) {
		u32 node = id | bit;

		if (node <= c->model.top_id &&
		    code_bit(&c->rc, &c->trees[(base + node) & mask], wanted & bit))
			id = node;
	}
	return id;
}

static u32 next_id(struct codec *c)
{
	struct model *model = &c->model;

	if (++model->last_id >> c->bits)
		model->last_id = 1;
	model->top_id = max(model->top_id, model->last_id);
	return model->last_id;
}

/* Returns the id; @known says whether it holds the value yet. */
static u32 code_entry(struct codec *c, u32 context, odds_t *odds, u64 value, bool *known)
{
	u16 *pair = &c->index[mix64(0, value) >> (32 - c->bits) << 1];
	u32 id = c->values[pair[1]] == value ? pair[1] : 0;

	if (c->values[pair[0]] == value && pair[0])
		id = pair[0];
	*known = code_bit(&c->rc, odds, id);
	id = *known ? code_id(c, context, id) : next_id(c);
	if (pair[0] != id) {
		pair[1] = pair[0];
		pair[0] = id;
	}
	return id;
}

static __attribute__((noinline)) u64 *code_sought(struct codec *c, const struct hint *hint,
						  u64 *value)
{
	odds_t *odds = odds_of(c, hint->context);
	struct search search = { .nr = 0 };
	bool known = true;
	u32 id, nearest = 0;

	do {
		struct slot *slot = slot_of(c,
					    mix(hint->keys[search.nr], hint->context + search.nr));

		id = code_candidate(c, odds + 2 + search.nr * NR_CANDIDATES * NR_HISTORIES, slot,
				    &search, *value);
		nearest = nearest ?: slot->ids[0];
		search.slots[search.nr++] = slot;
	} while (!id && search.nr < NR_KEYS && hint->keys[search.nr]);
	if (!id)
		id = code_entry(c, hint->context, odds + !nearest, *value, &known);
	for (u32 i = 0; i < search.nr; i++)
		promote(search.slots[i], id);
	c->nearest = c->values[nearest];
	if (!known)
		return &c->values[id];
	*value = c->values[id];
	return NULL;
}

/* Most values are the first candidate of their first key. This codes those as code_sought() would.
 */
static ALWAYS_INLINE bool code_likeliest(struct codec *c, const struct hint *hint, u64 value)
{
	u32 key = mix(hint->keys[0], hint->context);
	struct slot *slot = &c->slots[key >> (32 - c->bits)];
	u32 history = slot->history;

	if (!IS_ENABLED(CONFIG_OPTIMIZE_HOT) || decoding(&c->rc) || slot->check != (u8)(key >> 8) ||
	    !slot->ids[0] || c->values[slot->ids[0]] != value)
		return false;
	slot->history = history << 1 | 1;
	return code_bit(
		&c->rc,
		odds_of(c, hint->context) + 2 + (history & HISTORY_MASK) * 2 + !slot->ids[1], true);
}

u64 *code_known(struct codec *c, const struct hint *hint, u64 *value)
{
	return code_likeliest(c, hint, *value) ? NULL : code_sought(c, hint, value);
}

u64 code_value(struct codec *c, const struct hint *hint, u64 base, u64 value)
{
	u64 *entry = code_likeliest(c, hint, value) ? NULL : code_sought(c, hint, &value);
	u32 context = THEN(hint->context);

	if (!entry)
		return value;
	base = base ?: c->nearest;
	if (base && code_flag(c, THEN(context), max(base, value) - min(base, value) < value))
		return *entry = code_delta(c, THEN(THEN(context)), base, value);
	return *entry = code_delta(c, context, 0, value);
}

u64 code_keyed(struct codec *c, u32 context, u32 key, u64 value)
{
	return code_value(c, &(struct hint){ context, { key } }, 0, value);
}

u64 code_address(struct codec *c, const struct hint *hint, u64 base, u64 value)
{
	u64 *entry = code_known(c, hint, &value), *new_line;
	u64 line = value >> LINE_BITS, region = value >> REGION_BITS;
	struct hint near = { THEN(hint->context), { hint->keys[0], hint->keys[1] } };

	if (!entry)
		return value;
	new_line = code_known(c, &near, &line);
	if (new_line) {
		base >>= REGION_BITS;
		near.context = THEN(near.context);
		near.keys[1] = mix64(1, base);
		region = code_value(c, &near, base, region) << (REGION_BITS - LINE_BITS);
		line = *new_line = region | code_raw(&c->rc, REGION_BITS - LINE_BITS, line);
	}
	/* Instructions of a fixed size never use the lowest bits. */
	line = line << (LINE_BITS - 2) | code_raw(&c->rc, LINE_BITS - 2, value >> 2);
	return *entry = line << 2 | code_tree(&c->rc, odds_of(c, CTX_IP), 2, value);
}
