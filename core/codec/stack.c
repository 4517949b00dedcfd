// SPDX-License-Identifier: MIT
/*
 * Registers and copies of the user stack.
 *
 * Most of a stack is as it was in the sample before, so the model keeps a shadow of it by address
 * and skips the words that have not changed. A changed word is predicted by the last code address
 * below it and the distance from there, since one call site always has the same frame above it.
 */
#include <string.h>

#include "core/codec/parts.h"
#include "core/codec/value.h"
#include "core/codec/same_lines.h"

/* A word this near its own address points into the stack, and is coded as that distance. */
#define NEAR 0x100000

/* After words that have not changed, a code address is looked for among this many. */
#define ANCHOR_REACH 16

/* Symbols for a number of such words. */
#define SKIP_MANY (NR_SYMBOLS - 2)
#define SKIP_ALL  (NR_SYMBOLS - 1)

/* The sorts of word. A history is 0 where none has been seen. */
enum sort {
	SAME,
	ZERO,
	LOCAL, /* of a register: it is the sample's ip */
	OTHER,
};

struct walk {
	u64 address;
	u32 word_size;
	u32 spot; /* a hash of the last word of the sort OTHER, and of the distance from it */
};

/* Most recordings have no use for these, and never touch their pages. */
static struct stacks *stacks_of(struct codec *c)
{
	if (!c->model.has_stacks)
		memset(c->stacks, 0, sizeof(*c->stacks));
	c->model.has_stacks = true;
	return c->stacks;
}

void code_regs(struct codec *c, u64 *abi, struct words *regs, u32 nr)
{
	u64 *at, *last = stacks_of(c)->regs;

	STORE(c, *abi, code_keyed(c, CTX_ID, c->event, *abi));
	if (!*abi)
		return;
	at = field_room(c, regs->at, nr * sizeof(u64));
	streak_end(c);
	for (u32 i = 0; i < nr; i++) {
		enum sort sort = at[i] == last[i] ? SAME :
				 !at[i]		  ? ZERO :
				 at[i] == c->ip	  ? LOCAL :
						    OTHER;

		sort = code_symbol(c, &c->model.cdfs.registers[(2 * i + !last[i]) % 64], sort);
		if (sort >= OTHER)
			last[i] = code_value(c,
					     &(struct hint){ CTX_REGISTER, mix(c->thread->leaf, i),
							     i + 1, last[i] },
					     at[i]);
		else if (sort != SAME)
			last[i] = sort == LOCAL ? c->ip : 0;
		STORE(c, at[i], last[i]);
	}
	STORE(c, *regs, ((struct words){ at, nr }));
}

static HOT_INLINE enum sort sort_of(u64 address, u64 word)
{
	return !word ? ZERO : word - address + NEAR < 2 * NEAR ? LOCAL : OTHER;
}

static HOT_INLINE u64 load_word(const struct walk *walk, const u8 *at)
{
	return walk->word_size == sizeof(u32) ? load_le(at, sizeof(u32)) : load_le(at, sizeof(u64));
}

/* It is known to differ from the shadow's. */
static HOT_INLINE void code_word(struct codec *c, struct walk *walk, const u8 *at, u8 *shadow)
{
	u8 *history = &c->stacks->sort_history[pick(walk->spot, NR_SPOTS)];
	u64 old = load_word(walk, shadow), word = load_word(walk, at);
	enum sort sort = code_symbol(
		c, &c->model.cdfs.stack_words[*history * 3 + sort_of(walk->address, old) - 1],
		sort_of(walk->address, word));

	*history = (*history << 2 | sort % 4) & 15;
	if (sort == ZERO) {
		word = 0;
	} else if (sort == LOCAL) {
		word = walk->address +
		       code_unbacked(c, CTX_STACK_LOCAL, walk->spot, 0, word - walk->address);
	} else {
		word = code_unbacked(c, CTX_STACK_WORD, walk->spot, old, word);
		walk->spot = mix64(0, word);
	}
	if (walk->word_size == sizeof(u32))
		store_le(shadow, word, sizeof(u32));
	else
		store_le(shadow, word, sizeof(u64));
	walk->spot += HASH_FACTOR;
	walk->address += walk->word_size;
}

/* Passes @nr words, which end at @end. */
static HOT_INLINE void skip(struct walk *walk, const u8 *end, u32 nr)
{
	walk->address += nr * walk->word_size;
	walk->spot += nr * HASH_FACTOR;
	for (u32 back = 1; back <= min(nr, ANCHOR_REACH); back++) {
		u64 word = load_word(walk, end - back * walk->word_size);

		if (sort_of(walk->address - back * walk->word_size, word) == OTHER) {
			walk->spot = mix64(0, word) + back * HASH_FACTOR;
			return;
		}
	}
}

/* In bytes. Changes come in clusters, so the first line is taken word by word. */
static HOT_INLINE u32 count_same(const struct walk *walk, const u8 *copy, const u8 *shadow,
				 u32 size)
{
	u32 at = 0;

	while (at < size && load_word(walk, copy + at) == load_word(walk, shadow + at))
		if ((at += walk->word_size) == ARCH_LINE_SIZE)
			at += same_lines(copy + at, shadow + at, (size - at) / ARCH_LINE_SIZE) *
			      ARCH_LINE_SIZE;
	return at;
}

/* How many of the @left words are as in the shadow. */
static HOT_INLINE u32 code_same(struct codec *c, struct walk *walk, const u8 *shadow, u32 left,
				u32 nr)
{
	u8 *history = &c->stacks->skip_history[pick(walk->spot, NR_SPOTS)];
	u32 zeros = 0, symbol;

	while (zeros < min(left, ZEROS_MAX) && !load_word(walk, shadow + zeros * walk->word_size))
		zeros++;
	symbol = code_symbol(c, &c->model.cdfs.skips[*history * (ZEROS_MAX + 1) + zeros],
			     nr == left ? SKIP_ALL : min(nr, SKIP_MANY));
	*history = symbol + 1;
	if (symbol == SKIP_ALL)
		return left;
	return bounded(c, symbol < SKIP_MANY ? symbol : code_number(c, NUM_SKIP, 0, nr), left);
}

/* Whole words that lie in one stretch of the shadow. */
static void code_piece(struct codec *c, struct walk *walk, u8 *copy, u8 *shadow, u32 size)
{
	u32 shift = walk->word_size / 4 + 1;

	streak_end(c);
	for (u32 at = 0; at < size; at += walk->word_size) {
		u32 same = decoding(&c->rc) ? 0 :
					      count_same(walk, copy + at, shadow + at, size - at);
		u32 nr = code_same(c, walk, shadow + at, (size - at) >> shift, same >> shift);

		at += nr << shift;
		skip(walk, shadow + at, nr);
		if (at < size)
			code_word(c, walk, copy + at, shadow + at);
	}
	if (decoding(&c->rc))
		memcpy(copy, shadow, size);
}

static void code_copy(struct codec *c, struct walk *walk, u8 *copy, u32 size)
{
	u32 first = pick(c->task, SHADOW_SIZE / sizeof(u64)) * sizeof(u64) + walk->address;
	u32 whole = size - size % walk->word_size;

	for (u32 at = 0, part; at < whole; at += part) {
		u32 start = (first + at) % SHADOW_SIZE;

		part = min(whole - at, SHADOW_SIZE - start);
		code_piece(c, walk, copy + at, stacks_of(c)->shadow + start, part);
	}
	code_text(c, copy + whole, size - whole);
}

void code_stack(struct codec *c, struct sample *sample)
{
	bool has_regs = c->fields & PERF_SAMPLE_REGS_USER;
	struct walk walk = { .word_size = has_regs && sample->user_abi == PERF_SAMPLE_REGS_ABI_32 ?
						  4 :
						  8 };
	u32 sp, size;
	u64 top;
	u8 *at;

	STORE(c, sample->stack_size, code_keyed(c, CTX_SIZE, c->event + 2, sample->stack_size));
	if (!sample->stack_size)
		return;
	sp = has_regs && sample->stack_register <= sample->user_regs.nr ? sample->stack_register :
									  0;
	sp = bounded(c, code_keyed(c, CTX_SIZE, c->event + 3, sp), sample->user_regs.nr);
	if (sp)
		walk.address = sample->user_regs.at[sp - 1];

	/* A copy ends with its room, or at the stack's top, which stays where it is. */
	top = sample->stack_used == sample->stack_size ? 0 : walk.address + sample->stack_used;
	top = code_guessed(c, &(struct hint){ CTX_REGISTER, c->task, 0, walk.address }, top);
	STORE(c, sample->stack_used,
	      code_steady(c, NUM_RARE, top ? top - walk.address : sample->stack_size,
			  sample->stack_used));
	size = bounded(
		c,
		code_steady(c, NUM_RARE, min(sample->stack_used, RECORD_MAX), sample->stack.size),
		RECORD_MAX);
	at = field_room(c, sample->stack.at, size);
	STORE(c, sample->stack, ((struct bytes){ at, size }));

	if (!sp)
		walk.address = -sample->stack_used;
	walk.address -= walk.address % walk.word_size;
	walk.spot = c->thread->leaf;
	code_copy(c, &walk, at, size);
}
