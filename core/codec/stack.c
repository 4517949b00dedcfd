// SPDX-License-Identifier: MIT
/*
 * Registers and copies of the user stack.
 *
 * Most of a stack is as it was in the sample before, so the model keeps a shadow of it by address
 * and skips unchanged lines whole. A changed word is predicted by the last code address below it
 * and the distance from there, since one call site always has the same frame above it.
 */
#include <string.h>

#include "core/codec/model.h"

#define LINE_SIZE 64

/* A word this near its own address points into the stack, and is coded as that distance. */
#define NEAR 0x100000

struct walk {
	u64 address;
	u32 word_size;
	u32 anchor,
		anchors; /* hashes of the last word that was no zero or stack address, and of two */
	u32 distance;	 /* from that word */
	u32 changes;	 /* a bit for each word so far */
};

void code_regs(struct codec *c, u32 context, u64 *abi, struct words *regs, u32 nr)
{
	u64 *at, *last = c->model.stacks->regs;
	u32 same = 0;

	STORE(c, *abi, code_keyed(c, context, c->task, *abi));
	if (!*abi)
		return;
	at = field_room(c, regs->at, nr * sizeof(u64));
	for (u32 i = 0; i < nr; i++) {
		struct hint hint = { CASE(THEN(context), i), { c->thread->leaf, 1 } };
		odds_t *odds = odds_of(c, CASE(context, i + 1));

		same = same << 1 | code_bit(&c->rc, odds + 1 + (same & 3), at[i] == last[i]);
		if (!(same & 1))
			last[i] = code_bit(&c->rc, odds, at[i] == c->ip) ?
					  c->ip :
					  code_value(c, &hint, last[i], at[i]);
		STORE(c, at[i], last[i]);
	}
	STORE(c, *regs, ((struct words){ at, nr }));
}

static bool is_near(const struct walk *walk, u64 word)
{
	return word - walk->address + NEAR < 2 * NEAR;
}

static u64 code_changed(struct codec *c, const struct walk *walk, u64 old, u64 word)
{
	u32 place = mix(walk->anchor, walk->distance);
	struct hint hint = { CTX_STACK_WORD, { mix(walk->anchors, walk->distance), place } };

	return code_address(c, &hint, old, word);
}

static void pass(struct walk *walk, u64 word)
{
	walk->distance++;
	if (word && !is_near(walk, word)) {
		u32 hash = mix64(0, word);

		walk->anchors = mix(walk->anchor, hash);
		walk->anchor = hash;
		walk->distance = 0;
	}
	walk->address += walk->word_size;
}

/* The sorts of word. A habit is 0 where none has been seen. */
enum {
	ZERO = 1,
	LOCAL,
	OTHER
};

static u64 code_word(struct codec *c, struct walk *walk, u64 old, u64 word)
{
	u8 *habit = &c->model.stacks->habits[pick(mix(walk->anchor, walk->distance), NR_HABITS)];
	u32 was = !old ? ZERO : is_near(walk, old) ? LOCAL : OTHER;
	u32 situation = ((*habit & 15) * 3 + was - 1) * 2 + !(walk->changes & 3);
	odds_t *odds = odds_of(c, CTX_STACK) + situation * 4;
	bool changed = code_bit(&c->rc, odds, word != old);
	u32 sort = was;

	walk->changes = walk->changes << 1 | changed;
	if (!changed) {
		word = old;
	} else if (old && code_bit(&c->rc, odds + 1, !word)) {
		sort = ZERO;
		word = 0;
	} else if (code_bit(&c->rc, odds + 2, is_near(walk, word))) {
		struct hint hint = { CTX_STACK_LOCAL, { mix(walk->anchor, walk->distance) } };

		sort = LOCAL;
		word = walk->address + code_value(c, &hint, 0, word - walk->address);
	} else {
		sort = OTHER;
		word = code_changed(c, walk, old, word);
	}
	*habit = *habit << 2 | sort;
	return word;
}

/* Leaves the walk as if it had passed each word from @from to @to. Only two anchors count. */
static void skip(struct walk *walk, const u8 *from, const u8 *to)
{
	u32 step = walk->word_size, anchors = 0;
	const u8 *at = to;

	for (walk->address += to - from; at > from && anchors < 2;) {
		u64 word = load_bytes(at -= step, step);

		walk->address -= step;
		anchors += word && !is_near(walk, word);
	}
	for (; at < to; at += step)
		pass(walk, load_bytes(at, step));
}

/* musl's memcmp() goes byte by byte. */
static bool differs(const u8 *a, const u8 *b, u32 size)
{
	u64 any = 0;

	if (size < LINE_SIZE)
		return memcmp(a, b, size);
	for (u32 i = 0; i < LINE_SIZE; i += sizeof(u64))
		any |= load_bytes(a + i, sizeof(u64)) ^ load_bytes(b + i, sizeof(u64));
	return any;
}

static void code_line(struct codec *c, struct walk *walk, const u8 *at, u8 *shadow, u32 size)
{
	for (u32 i = 0; i < size; i += walk->word_size) {
		u32 width = min(walk->word_size, size - i);
		u64 old = load_bytes(shadow + i, width);
		u64 word = code_word(c, walk, old, load_bytes(at + i, width));

		if (word != old)
			memcpy(shadow + i, &word, width);
		pass(walk, load_bytes(shadow + i, width));
	}
}

static void code_copy(struct codec *c, struct walk *walk, u8 *copy, u32 size)
{
	u32 place = pick(c->task, SHADOW_SIZE / LINE_SIZE) * LINE_SIZE + walk->address;
	odds_t *odds = odds_of(c, THEN(CTX_STACK));
	u32 lines = 0, walked = 0;

	for (u32 at = 0, part; at < size; at += part) {
		u8 *shadow = &c->model.stacks->shadow[(place + at) % SHADOW_SIZE];
		bool changed;

		part = min(size - at, LINE_SIZE - (place + at) % LINE_SIZE);
		changed = code_bit(&c->rc, odds + (lines & 15) * 2 + !(walk->changes & 7),
				   !decoding(&c->rc) && differs(copy + at, shadow, part));
		if (changed) {
			skip(walk, copy + walked, copy + at);
			code_line(c, walk, copy + at, shadow, part);
			walked = at + part;
		} else {
			walk->changes = 0;
		}
		if (decoding(&c->rc))
			memcpy(copy + at, shadow, part);
		lines = lines << 1 | changed;
	}
}

void code_stack(struct codec *c, struct sample *sample)
{
	struct walk walk = { .word_size = sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ? 4 : 8 };
	u32 sp, size;
	u64 top;
	u8 *at;

	STORE(c, sample->stack_size, code_keyed(c, CTX_STACK_SIZE, c->event, sample->stack_size));
	if (!sample->stack_size)
		return;
	sp = sample->stack_register <= sample->user_regs.nr ? sample->stack_register : 0;
	sp = bounded(c, code_keyed(c, CASE(CTX_STACK_SIZE, 1), c->task, sp), sample->user_regs.nr);
	if (sp)
		walk.address = sample->user_regs.at[sp - 1];

	/* A copy ends with its room, or at the stack's top, which stays where it is. */
	top = walk.address + sample->stack_size;
	if (code_flag(c, CASE(CTX_STACK_SIZE, 2), sample->stack_used != sample->stack_size))
		top = code_keyed(c, CASE(CTX_STACK_SIZE, 3), c->task,
				 walk.address + sample->stack_used);
	STORE(c, sample->stack_used, top - walk.address);
	size = min(sample->stack_used, RECORD_MAX);
	if (code_flag(c, CASE(CTX_STACK_SIZE, 4), sample->stack.size != size))
		size = bounded(c,
			       code_keyed(c, CASE(CTX_STACK_SIZE, 5), c->task, sample->stack.size),
			       RECORD_MAX);
	at = field_room(c, sample->stack.at, size);
	STORE(c, sample->stack, ((struct bytes){ at, size }));

	if (!sp)
		walk.address = -sample->stack_used;
	walk.address -= walk.address % walk.word_size;
	walk.anchor = c->thread->leaf;
	code_copy(c, &walk, at, size);
}
