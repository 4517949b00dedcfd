// SPDX-License-Identifier: MIT
/* Version 1's registers and copies of the stack: a decision for each line, then for its words. */
#include <string.h>

#include "core/codec/v1/v1_model.h"

#define LINE_SIZE 64
#define NEAR	  0x100000

struct walk {
	u64 address;
	u32 word_size;
	u32 anchor, anchors; /* hashes of the last word of the sort OTHER, and of the last two */
	u32 distance;	     /* from that word */
	u32 changes;	     /* a bit for each word so far */
};

enum {
	ZERO = 1,
	LOCAL,
	OTHER,
};

void v1_regs(struct v1 *d, u32 context, u64 *abi, struct words *regs, u32 nr)
{
	u64 *last = d->state.regs;
	u32 same = 0;

	*abi = v1_keyed(d, context, d->task);
	if (!*abi)
		return;
	for (u32 i = 0; i < nr; i++) {
		struct v1_hint hint = { CASE(THEN(context), i), { d->thread->leaf, 1 } };
		odds_t *odds = v1_odds(d, CASE(context, i + 1));

		same = same << 1 | v1_bit(d, odds + 1 + (same & 3));
		if (!(same & 1))
			last[i] = v1_bit(d, odds) ? d->ip : v1_value(d, &hint, last[i]);
	}
	*regs = (struct words){ memcpy(v1_room(d, nr * sizeof(u64)), last, nr * sizeof(u64)), nr };
}

static u32 sort_of(const struct walk *walk, u64 word)
{
	return !word ? ZERO : word - walk->address + NEAR < 2 * NEAR ? LOCAL : OTHER;
}

static void pass(struct walk *walk, u64 word)
{
	walk->distance++;
	if (sort_of(walk, word) == OTHER) {
		walk->anchors = mix(walk->anchor, mix64(0, word));
		walk->anchor = mix64(0, word);
		walk->distance = 0;
	}
	walk->address += walk->word_size;
}

static u64 read_word(struct v1 *d, struct walk *walk, u64 word)
{
	u32 place = mix(walk->anchor, walk->distance), sort = sort_of(walk, word);
	u8 *history = &d->state.sort_history[pick(place, sizeof(d->state.sort_history))];
	u32 situation = ((*history & 15) * 3 + sort - 1) * 2 + !(walk->changes & 3);
	odds_t *odds = v1_odds(d, V1_STACK) + situation * 4;
	struct v1_hint other = { V1_STACK_WORD, { mix(walk->anchors, walk->distance), place } };

	walk->changes = walk->changes << 1 | v1_bit(d, odds);
	if (walk->changes & 1) {
		sort = word && v1_bit(d, odds + 1) ? ZERO : v1_bit(d, odds + 2) ? LOCAL : OTHER;
		if (sort == LOCAL)
			word = walk->address + v1_keyed(d, V1_STACK_LOCAL, place);
		else
			word = sort == OTHER ? v1_address(d, &other, word) : 0;
	}
	*history = *history << 2 | sort;
	return word;
}

/* Leaves the walk as if it had passed each word from @from to @to. Only two anchors count. */
static void skip(struct walk *walk, const u8 *from, const u8 *to)
{
	u32 step = walk->word_size, anchors = 0;
	const u8 *at = to;

	for (walk->address += to - from; at > from && anchors < 2;) {
		walk->address -= step;
		anchors += sort_of(walk, load_le(at -= step, step)) == OTHER;
	}
	for (; at < to; at += step)
		pass(walk, load_le(at, step));
}

static void read_line(struct v1 *d, struct walk *walk, u8 *shadow, u32 size)
{
	for (u32 i = 0; i < size; i += walk->word_size) {
		u32 width = min(walk->word_size, size - i);

		store_le(shadow + i, read_word(d, walk, load_le(shadow + i, width)), width);
		pass(walk, load_le(shadow + i, width));
	}
}

static void read_copy(struct v1 *d, struct walk *walk, u8 *copy, u32 size)
{
	const u32 shadow_size = sizeof(d->state.shadow);
	u32 place = pick(d->task, shadow_size / LINE_SIZE) * LINE_SIZE + walk->address;
	odds_t *odds = v1_odds(d, THEN(V1_STACK));
	u32 lines = 0, walked = 0;

	for (u32 at = 0, part; at < size; at += part) {
		u8 *shadow = &d->state.shadow[(place + at) % shadow_size];

		part = min(size - at, LINE_SIZE - (place + at) % LINE_SIZE);
		lines = lines << 1 | v1_bit(d, odds + (lines & 15) * 2 + !(walk->changes & 7));
		if (lines & 1) {
			skip(walk, copy + walked, copy + at);
			read_line(d, walk, shadow, part);
			walked = at + part;
		} else {
			walk->changes = 0;
		}
		memcpy(copy + at, shadow, part);
	}
}

void v1_stack(struct v1 *d, struct sample *sample)
{
	struct walk walk = { .word_size = sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8,
			     .anchor = d->thread->leaf };
	u32 sp, size;
	u8 *at;

	sample->stack_size = v1_keyed(d, V1_STACK_SIZE, d->event);
	if (!sample->stack_size)
		return;
	sp = v1_bounded(d, v1_keyed(d, CASE(V1_STACK_SIZE, 1), d->task), sample->user_regs.nr);
	walk.address = sp ? sample->user_regs.at[sp - 1] : 0;
	sample->stack_used = sample->stack_size;
	if (v1_flag(d, CASE(V1_STACK_SIZE, 2)))
		sample->stack_used = v1_keyed(d, CASE(V1_STACK_SIZE, 3), d->task) - walk.address;
	size = min(sample->stack_used, RECORD_MAX);
	if (v1_flag(d, CASE(V1_STACK_SIZE, 4)))
		size = v1_bounded(d, v1_keyed(d, CASE(V1_STACK_SIZE, 5), d->task), RECORD_MAX);
	at = v1_room(d, size);
	sample->stack = (struct bytes){ at, size };

	walk.address = sp ? walk.address : -sample->stack_used;
	walk.address -= walk.address % walk.word_size;
	read_copy(d, &walk, at, size);
}
