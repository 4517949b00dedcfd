// SPDX-License-Identifier: MIT
#include "host/unwind/look_ahead.h"

#include "arch/conventions.h"

/* So many steps confirm a guess, and no more than so many are tried. */
#define STEPS_NEEDED 2
#define STEPS_MAX    12
/* How many words from its return address a function may have saved the frame pointer. */
#define SAVED_WORDS_MAX 16

struct outlook {
	unsigned int steps; /* that led to return addresses; STEPS_MAX if none went wrong */
	enum link link;	    /* of the first */
};

static struct outlook try_tables(struct walker walker, unsigned int *effort)
{
	struct outlook outlook = { 0, LINK_UNSEEN };
	bool entered = false;

	for (; outlook.steps < STEPS_MAX; outlook.steps++) {
		const struct step *step = step_at(&walker);
		const struct walker callee = walker;
		enum link link = LINK_NONE;

		if (!*effort)
			return outlook;
		--*effort;
		entered |= step->role == ROLE_ENTRY;
		if (step_take(step, &walker))
			link = walker.outermost ? LINK_ANY : link_of(&callee, &walker);
		else if (walker.failure != STACK_BAD_FRAME)
			break;
		if (link == LINK_NONE && !(entered && outlook.steps))
			return outlook;
		if (!outlook.steps)
			outlook.link = link;
		if (link == LINK_NONE || walker.outermost)
			break;
	}
	outlook.steps = STEPS_MAX;
	return outlook;
}

/*
 * Tries the words from @from to @to as the frame pointer. Of those that lead equally far it takes
 * the lowest, as a higher one may be that of an outer frame.
 */
static struct outlook settle_fp(struct walker *caller, u64 from, u64 to, struct outlook best,
				unsigned int *effort)
{
	const struct arch_abi *abi = caller->abi;
	int bit = caller->registers[abi->ip] & abi->mode_bits ? arch_convention(abi)->other_fp :
								abi->fp;
	struct walker other = *caller;
	u64 *fp = &other.registers[bit], chosen = 0;

	for (u64 at = from; at < to; at += abi->word_size) {
		struct outlook outlook;

		if (!walker_read(&other, at, fp) || *fp < walker_sp(caller) ||
		    *fp - other.stack_address >= other.stack.size)
			continue;
		outlook = try_tables(other, effort);
		if (outlook.steps > best.steps || (outlook.steps == best.steps && *fp < chosen)) {
			caller->registers[bit] = chosen = *fp;
			best = outlook;
		}
	}
	return best;
}

/* The lowest stack pointer that the tables confirm wins, unless a higher one is an exact match. */
enum link look_ahead(struct walker *caller, u64 from, unsigned int slack, unsigned int *effort)
{
	const struct walker guessed = *caller;
	u64 word = caller->abi->word_size, least = walker_sp(caller), near = SAVED_WORDS_MAX * word;
	enum link best = LINK_NONE;

	/* At a call, the stack is aligned to two words. */
	for (u64 sp = least; sp - least <= slack * word && *effort;
	     sp = ALIGN_UP(sp + 1, 2 * word)) {
		struct walker tried = guessed;
		struct outlook outlook;

		if (sp > least && sp - tried.stack_address >= tried.stack.size)
			break;
		tried.registers[tried.abi->sp] = sp;
		outlook = try_tables(tried, effort);
		if (outlook.steps < STEPS_MAX && (outlook.steps || sp - least < near))
			outlook = settle_fp(&tried, max(from, least - near), min(sp, least + near),
					    outlook, effort);
		if (outlook.steps < STEPS_NEEDED || (sp > least && outlook.link == LINK_UNSEEN))
			continue;
		if (best == LINK_NONE || outlook.link == LINK_EXACT) {
			*caller = tried;
			best = outlook.link;
		}
		if (best == LINK_EXACT || (sp == least && best != LINK_OTHER))
			break;
	}
	return best;
}
