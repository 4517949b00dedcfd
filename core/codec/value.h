/* SPDX-License-Identifier: MIT */
/*
 * Values that recur: addresses, tasks, pieces of names, the fields of tracepoints.
 *
 * A value is one of the last two under its key or under a vaguer one, the backoff; or it is in its
 * context's list of recent values; or it is spelled out by what lies nearest.
 */
#pragma once

#include "core/codec/symbols.h"

struct hint {
	enum context context;
	u32 key, backoff; /* 0 for none */
	u64 base; /* the guess where neither key is known, and a value that it may lie near */
};

/* For a value that often is not the last under its key. */
u64 code_value(struct codec *c, const struct hint *hint, u64 value);
/* The same with no backoff. */
u64 code_unbacked(struct codec *c, enum context context, u32 key, u64 base, u64 value);
/* For an address that has no key. */
u64 code_address(struct codec *c, bool in_kernel, u64 value);

/* For a value that mostly is the last under its key: that is then a guess. */
u64 code_guessed(struct codec *c, const struct hint *hint, u64 value);
/* The same with one key. */
u64 code_keyed(struct codec *c, enum context context, u32 key, u64 value);

/* A slot's history has a bit for each of its last two uses: whether the first value was right. */
#define HISTORY_MASK 3
#define HISTORY_NEW  4 /* it has had none, and those bits are its backoff's */

static HOT_INLINE void slot_confirm(struct slot *slot)
{
	slot->history = (slot->history << 1 | 1) & HISTORY_MASK;
}

static HOT_INLINE u32 slot_key(enum context context, u32 key)
{
	return mix(key, context);
}

/* code_guessed(), for the path of a sample: a right guess costs no call. */
static HOT_INLINE u64 code_expected(struct codec *c, struct hint hint, u64 value)
{
	u32 key = slot_key(hint.context, hint.key);
	const struct slot *slot = &c->slots[key >> c->slot_shift];

	if (!IS_ENABLED(CONFIG_OPTIMIZE_HOT) || decoding(&c->rc) || slot->key != key ||
	    slot->values[0] != value)
		return code_guessed(
			c, &(struct hint){ hint.context, hint.key, hint.backoff, hint.base },
			value);
	c->streak.length++;
	return value;
}
