// SPDX-License-Identifier: MIT
#include "core/codec/value.h"

#include "core/codec/parts.h"
#include "core/codec/recent.h"

#define LINE_BITS   8
#define REGION_BITS 16

/* How a value is coded. */
enum outcome {
	IS_FIRST,
	IS_SECOND,
	IS_BACKOFF_FIRST,
	IS_BACKOFF_SECOND,
	NEAR_FIRST,
	NEAR_SECOND,
	NEAR_BASE,
	NEAR_ZERO,
	LISTED,
	IN_LINE,
	IN_REGION,
	SPELLED,
};

#define NR_ORIGINS (LISTED - NEAR_FIRST)

/* An address this close to another is cheaper by its distance than by its line. */
#define CLOSE 4096

static HOT_INLINE enum list_id list_of(enum context context)
{
	static const u8 lists[CTX_STACK_LOCAL] = {
		[CTX_KIND... CTX_SELECTOR] = LIST_KINDS,
		[CTX_TASK... CTX_PID] = LIST_TASKS,
		[CTX_NAME... CTX_NAME_REST] = LIST_WORDS,
		[CTX_KERNEL_IP... CTX_LEAF] = LIST_KERNEL,
		[CTX_USER_IP] = LIST_USER,
		[CTX_ROOT... CTX_STACK_WORD] = LIST_CALLERS,
	};

	return context < CTX_STACK_LOCAL ? lists[context] : LIST_NUMBERS;
}

static HOT_INLINE u64 distance(u64 a, u64 b)
{
	return (s64)(a - b) < 0 ? b - a : a - b;
}

/* How the encoder will code a value. */
struct choice {
	u32 outcome, rank;
};

/* Of a value that is not listed. @near is the outcome for the nearest origin. */
static HOT_INLINE struct choice choose_new(struct codec *c, enum list_id id, u32 near,
					   bool is_close, u64 value)
{
	const struct list *lists = c->model.lists;
	u32 rank;

	if (id > LIST_CALLERS || is_close || value & (BIT(lists[id].zero_bits) - 1))
		return (struct choice){ id == LIST_WORDS ? SPELLED : near };
	rank = list_find(&lists[LIST_LINES], value >> LINE_BITS);
	if (rank != NO_RANK)
		return (struct choice){ IN_LINE, rank };
	rank = list_find(&lists[LIST_REGIONS], value >> REGION_BITS);
	return (struct choice){ rank != NO_RANK ? IN_REGION : near, rank };
}

/* Instructions of a fixed size never use the lowest bits. */
static HOT_INLINE u64 code_within(struct codec *c, enum list_id id, struct choice choice, u64 value)
{
	struct list *lists = c->model.lists;
	bool is_far = choice.outcome == IN_REGION;
	u32 zeros = lists[id].zero_bits, bits = is_far ? REGION_BITS : LINE_BITS;
	u64 high = code_rank(c, &lists[LIST_LINES + is_far],
			     &c->model.cdfs.near_ranks[is_far][bounded(c, id, LIST_CALLERS)],
			     choice.rank);

	value = high << bits | code_noise(c, bits - zeros, value >> zeros) << zeros;
	if (is_far)
		list_push(&lists[LIST_LINES], value >> LINE_BITS);
	return value;
}

static u64 code_near(struct codec *c, enum list_id id, u64 origin, u64 value)
{
	struct list *lists = c->model.lists;

	value = code_number(c, origin ? NUM_DISTANCE + id : NUM_PLAIN, origin, value);
	if (id > LIST_CALLERS)
		return value;
	lists[id].zero_bits = __builtin_ctz(value | BIT(lists[id].zero_bits));
	if ((value ^ origin) >> LINE_BITS)
		list_push(&lists[LIST_LINES], value >> LINE_BITS);
	if ((value ^ origin) >> REGION_BITS)
		list_push(&lists[LIST_REGIONS], value >> REGION_BITS);
	return value;
}

/* What follows the outcome of a value that is not listed. */
static HOT_INLINE u64 code_new(struct codec *c, enum list_id id, struct choice choice, u64 origin,
			       u64 value)
{
	if (choice.outcome < LISTED)
		value = code_near(c, id, origin, value);
	else if (choice.outcome < SPELLED)
		value = code_within(c, id, choice, value);
	else
		value = code_letters(c, value);
	list_push(&c->model.lists[id], value);
	return value;
}

u64 code_address(struct codec *c, bool in_kernel, u64 value)
{
	enum context context = in_kernel ? CTX_KERNEL_IP : CTX_USER_IP;
	enum list_id id = in_kernel ? LIST_KERNEL : LIST_USER;
	struct list *list = &c->model.lists[id];
	struct choice choice = { LISTED };

	if (!decoding(&c->rc) && (choice.rank = list_find(list, value)) == NO_RANK)
		choice = choose_new(c, id, NEAR_FIRST, false, value);
	streak_end(c);
	choice.outcome = code_symbol_inline(c, &c->model.cdfs.outcomes[context][list->history],
					    choice.outcome);
	list->history = (list->history << 1 | (choice.outcome == LISTED)) % NR_HISTORIES;
	if (choice.outcome == LISTED)
		return code_rank(c, list, &c->model.cdfs.ranks[context], choice.rank);
	return code_new(c, id, choice, list->nr ? list->values[list->front] : 0, value);
}

static HOT_INLINE struct slot *backoff_of(struct codec *c, const struct hint *hint)
{
	u32 key = slot_key(hint->context, hint->backoff);
	struct slot *slot = &c->backoff_slots[key >> c->slot_shift >> 1];

	if (slot->key != key)
		*slot = (struct slot){ { hint->base, hint->base }, key };
	return slot;
}

static HOT_INLINE struct slot *slot_of(struct codec *c, const struct hint *hint)
{
	u32 key = slot_key(hint->context, hint->key);
	struct slot *slot = &c->slots[key >> c->slot_shift];

	if (slot->key != key) {
		*slot = hint->backoff ? *backoff_of(c, hint) :
					(struct slot){ { hint->base, hint->base } };
		slot->key = key;
		slot->history += HISTORY_NEW;
	}
	return slot;
}

static ALWAYS_INLINE union cdf *outcomes_of(struct codec *c, const struct hint *hint,
					    const struct slot *slot)
{
	return &c->model.cdfs.outcomes[hint->context][slot->history];
}

static HOT_INLINE void slot_put(struct slot *slot, u64 value)
{
	slot->history = slot->history << 1 & HISTORY_MASK;
	slot->values[1] = slot->values[0];
	slot->values[0] = value;
}

static HOT_INLINE struct choice choose_nearest(struct codec *c, enum list_id id, const u64 *origins,
					       u64 value)
{
	u64 least = distance(origins[0], value);
	u32 nearest = 0;

#pragma GCC unroll 3
	for (u32 i = 1; i < NR_ORIGINS; i++) {
		u64 gap = distance(origins[i], value);

		/* Outcomes are cheaper if they vary less. */
		if (gap < least / 8) {
			least = gap;
			nearest = i;
		}
	}
	return choose_new(c, id, NEAR_FIRST + nearest, least < CLOSE, value);
}

/* The decoder has read the @outcome already, here and below. */
static HOT_INLINE u64 code_unlisted(struct codec *c, const struct hint *hint,
				    const struct slot *slot, u32 outcome, u64 value)
{
	const u64 origins[NR_ORIGINS] = { slot->values[0], slot->values[1], hint->base, 0 };
	enum list_id id = list_of(hint->context);
	struct choice choice = { outcome };

	if (!decoding(&c->rc)) {
		choice = choose_nearest(c, id, origins, value);
		code_symbol(c, outcomes_of(c, hint, slot), choice.outcome);
	}
	return code_new(c, id, choice, origins[choice.outcome % NR_ORIGINS], value);
}

/* A value that is neither of its slot's. */
static HOT_INLINE u64 code_other(struct codec *c, const struct hint *hint, struct slot *slot,
				 u32 outcome, u64 value)
{
	struct list *list = &c->model.lists[list_of(hint->context)];
	struct slot *backoff = hint->backoff ? backoff_of(c, hint) : NULL;
	u32 rank = 0;

	if (!decoding(&c->rc)) {
		if (backoff && (backoff->values[0] == value || backoff->values[1] == value))
			outcome = IS_BACKOFF_FIRST + (backoff->values[0] != value);
		else
			outcome = (rank = list_find(list, value)) == NO_RANK ? NEAR_FIRST : LISTED;
		if (outcome != NEAR_FIRST)
			code_symbol(c, outcomes_of(c, hint, slot), outcome);
	}
	if (outcome == LISTED)
		value = code_rank(c, list, &c->model.cdfs.ranks[hint->context], rank);
	else if (outcome < NEAR_FIRST && backoff)
		value = backoff->values[outcome - IS_BACKOFF_FIRST];
	else
		value = code_unlisted(c, hint, slot, outcome, value);
	slot_put(slot, value);
	if (backoff && outcome == IS_BACKOFF_FIRST)
		slot_confirm(backoff);
	else if (backoff)
		slot_put(backoff, value);
	return value;
}

static HOT_INLINE u64 code_outcome(struct codec *c, const struct hint *hint, struct slot *slot,
				   u64 value)
{
	u32 outcome = slot->values[0] != value;
	bool is_other = outcome && slot->values[1] != value;

	if (decoding(&c->rc) || !is_other) {
		outcome = code_symbol_inline(c, outcomes_of(c, hint, slot), outcome);
		is_other = decoding(&c->rc) && outcome > IS_SECOND;
	}
	if (is_other)
		return code_other(c, hint, slot, outcome, value);
	if (outcome == IS_FIRST)
		slot_confirm(slot);
	else
		slot_put(slot, slot->values[1]);
	return slot->values[0];
}

static u64 code_in_slot(struct codec *c, const struct hint *hint, struct slot *slot, u64 value)
{
	return code_outcome(c, hint, slot, value);
}

u64 code_value(struct codec *c, const struct hint *hint, u64 value)
{
	streak_end(c);
	return code_in_slot(c, hint, slot_of(c, hint), value);
}

/* Stacks are mostly this, so it is worth a copy of the code from which the backoff is left out. */
u64 code_unbacked(struct codec *c, enum context context, u32 key, u64 base, u64 value)
{
	struct hint hint = { context, key, 0, base };

	if (!IS_ENABLED(CONFIG_OPTIMIZE_HOT))
		return code_value(c, &hint, value);
	streak_end(c);
	return code_outcome(c, &hint, slot_of(c, &hint), value);
}

u64 code_guessed(struct codec *c, const struct hint *hint, u64 value)
{
	struct slot *slot = slot_of(c, hint);
	u32 key;

	if (code_guess(c, slot->values[0] == value))
		return slot->values[0];
	value = code_in_slot(c, hint, slot, value);
	key = mix(c->model.topic, hint->context);
	/* These two say what the record is. */
	c->streak.key = hint->context <= CTX_SELECTOR ? mix64(key, value) : key;
	return value;
}

u64 code_keyed(struct codec *c, enum context context, u32 key, u64 value)
{
	return code_guessed(c, &(struct hint){ context, key }, value);
}
