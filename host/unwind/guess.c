// SPDX-License-Identifier: MIT
#include "host/unwind/guess.h"

#include "arch/conventions.h"
#include "host/unwind/look_ahead.h"

/* The largest frame that is looked through. */
#define FRAME_WORDS_MAX 512
/* What may lie in a frame above a return address that was pushed among other registers. */
#define TOP_WORDS_MAX 4

/* How far a guess is believed. Of equals, the one that is nearest to the callee wins. */
enum belief {
	NOT_AT_ALL,
	IF_ALONE,
	LIKELY,
	SURE,
};

struct search {
	struct walker *callee;
	const struct step *step;
	unsigned int *effort;

	struct walker best;
	enum belief belief;
	u64 place; /* of its return address in the stack, or 0 */
	bool is_past_copy;
};

static void offer(struct search *search, const struct walker *caller, enum belief belief, u64 place)
{
	if (belief > search->belief ||
	    (belief && belief == search->belief && place < search->place)) {
		search->best = *caller;
		search->belief = belief;
		search->place = place;
	}
}

/* A call that pushes its return address leaves no doubt about the stack pointer. */
static enum link confirm(struct search *search, struct walker *caller, unsigned int slack)
{
	return look_ahead(caller, walker_sp(search->callee),
			  caller->abi->lr == ARCH_NONE ? 0 : slack, search->effort);
}

static enum belief belief_in(enum link link)
{
	return link == LINK_EXACT ? SURE : link == LINK_ANY ? LIKELY : IF_ALONE;
}

/* For a return address that is where the call has left it. @caller's stack pointer is set. */
static void try_untouched(struct search *search, struct walker caller)
{
	bool is_pushed = caller.abi->lr == ARCH_NONE;
	enum link link = (is_pushed ? link_of : link_by_lr)(search->callee, &caller), next;

	if (link < LINK_OTHER)
		return;
	next = confirm(search, &caller, link == LINK_OTHER ? TOP_WORDS_MAX : FRAME_WORDS_MAX);
	if (next != LINK_NONE)
		offer(search, &caller, max(belief_in(link), next > LINK_UNSEEN ? LIKELY : IF_ALONE),
		      0);
}

static void try_leaf(struct search *search)
{
	struct walker *callee = search->callee, caller;
	const struct arch_abi *abi = callee->abi;
	u64 address;

	if (abi->lr != ARCH_NONE) {
		try_untouched(search, walker_returned(callee, callee->registers[abi->lr]));
	} else if (walker_read(callee, walker_sp(callee), &address)) {
		caller = walker_returned(callee, address);
		caller.registers[abi->sp] += abi->word_size;
		try_untouched(search, caller);
	}
}

/* Returns false if the frame pointer leads to no such record. @place is 0 for the link register. */
static bool read_record(struct search *search, const struct arch_frame_record *record,
			struct walker *caller, u64 *place)
{
	struct walker *callee = search->callee;
	const struct arch_abi *abi = callee->abi;
	s64 word = abi->word_size;
	u64 fp = callee->registers[record->pointer], end = fp + record->end * word, address, saved;

	*place = record->return_address == ARCH_IN_LR ? 0 : fp + record->return_address * word;
	if (!walker_is_in_stack(callee, fp + record->saved_pointer * word, walker_sp(callee)) ||
	    (!*place && !callee->interrupted))
		return false;
	if (!walker_read(callee, fp + record->saved_pointer * word, &saved) ||
	    (*place && !walker_read(callee, *place, &address))) {
		search->is_past_copy |= callee->failure == STACK_COPY_SHORT;
		return false;
	}
	/* In place of a leaf's one word, another record has its return address. */
	if (!*place && !walker_is_in_stack(callee, saved, end))
		return false;
	*caller = walker_returned(callee, *place ? address : callee->registers[abi->lr]);
	caller->registers[record->pointer] = saved;
	caller->registers[abi->sp] = end;
	return true;
}

static void try_record(struct search *search, const struct arch_frame_record *record)
{
	const struct walker *callee = search->callee;
	const struct arch_abi *abi = callee->abi;
	struct walker caller;
	enum link link;
	u64 place;

	if (!read_record(search, record, &caller, &place))
		return;
	link = (place ? link_of : link_by_lr)(callee, &caller);
	if (link == LINK_NONE || confirm(search, &caller, FRAME_WORDS_MAX) == LINK_NONE)
		return;
	/* It has made its frame and no call yet: the record knows more than the link register. */
	if (callee->interrupted && abi->lr != ARCH_NONE &&
	    walker_ip(&caller) == (callee->registers[abi->lr] & callee->code_mask))
		offer(search, &caller, link > LINK_OTHER ? SURE : LIKELY, 0);
	else
		offer(search, &caller, belief_in(link), place);
}

/*
 * A frame holds stale return addresses, and above it lie those of outer frames. So a call of
 * unknown target counts only if the tables confirm it, and nothing below it might be the one.
 */
static void scan(struct search *search)
{
	struct walker *callee = search->callee;
	const struct arch_abi *abi = callee->abi;
	const struct frame *own = search->step->frame;
	u64 place = walker_sp(callee), address;
	bool is_first = true;

	for (int i = 0; i < FRAME_WORDS_MAX && *search->effort && search->belief < SURE &&
			walker_read(callee, place, &address);
	     i++, place += abi->word_size) {
		struct walker caller;
		enum link link, next;

		if (!address || !space_find(callee->space, address & callee->code_mask))
			continue;
		--*search->effort;
		caller = walker_returned(callee, address);
		caller.registers[abi->sp] = place + abi->word_size;
		link = link_of(callee, &caller);
		is_first &= !search->belief || place < search->place;
		if (link == LINK_EXACT) {
			if (confirm(search, &caller, FRAME_WORDS_MAX) != LINK_NONE)
				offer(search, &caller, SURE, place);
		} else if (link == LINK_NONE || walker_ip(&caller) == walker_ip(callee)) {
			continue;
		} else if (is_first) {
			next = confirm(search, &caller, TOP_WORDS_MAX);
			if (link == LINK_ANY && next > LINK_UNSEEN)
				offer(search, &caller, LIKELY, place);
			is_first = next == LINK_NONE || (link == LINK_OTHER && next == LINK_UNSEEN);
		} else if (!has_bounds(own) || is_same_function(own, step_at(&caller)->frame)) {
			/* No call can match, or the next that does is that of an outer frame. */
			break;
		}
	}
}

bool guess_caller(const struct step *step, struct walker *walker, unsigned int *effort)
{
	const struct arch_convention *convention = arch_convention(walker->abi);
	struct search search = { walker, step, effort };
	enum stack_end failure = walker->failure;

	if (failure != STACK_NO_TABLES && failure != STACK_BAD_FRAME && failure != STACK_NO_MAPPING)
		return false;
	for (int i = 0; i < convention->nr_records; i++)
		try_record(&search, &convention->records[i]);
	if (walker->interrupted)
		try_leaf(&search);
	/* Runtimes keep frame pointers, and pointers to code all over their frames. */
	if (!search.belief || step->frame->object->kind != OBJECT_ANONYMOUS)
		scan(&search);
	/* Tables are wrong around inline assembly that pushes, but it takes more to overrule them.
	 */
	if (search.belief >= (failure == STACK_NO_TABLES ? IF_ALONE : SURE)) {
		*walker = search.best;
		return true;
	}
	walker->failure = failure == STACK_NO_TABLES && search.is_past_copy ? STACK_COPY_SHORT :
									      failure;
	return false;
}
