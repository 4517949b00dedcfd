// SPDX-License-Identifier: MIT
#include "host/unwind/unwind.h"

#include "host/unwind/kernel_chain.h"
#include "host/unwind/guess.h"

static enum stack_end walk_copy(struct stack *stack, struct walker *walker)
{
	const struct step *step = step_at(walker), *next;
	unsigned int effort = GUESS_EFFORT_MAX;
	bool entered = false;

	if (!step) {
		if (!stack->depth)
			stack_push(stack, space_frame(NULL, walker_ip(walker)));
		return STACK_NO_MAPPING;
	}
	for (; !stack->end; step = next) {
		const struct walker callee = *walker;
		bool has_moved = step_take(step, walker);
		enum stack_end failure = has_moved ? STACK_NO_MAPPING : walker->failure;

		stack_push(stack, step->frame);
		entered |= step->role == ROLE_ENTRY;
		if (walker->outermost)
			break;
		next = has_moved ? step_at(walker) : NULL;
		if (next)
			continue;
		if (entered)
			break;
		*walker = callee;
		walker->failure = failure;
		if (!guess_caller(step, walker, &effort))
			return walker->failure;
		next = step_at(walker);
	}
	return stack->end;
}

static struct stack *empty_stack(void)
{
	static struct stack *stack;

	if (!stack)
		stack = g_malloc(sizeof(*stack) + STACK_DEPTH_MAX * sizeof(struct frame *));
	*stack = (struct stack){};
	return stack;
}

const struct stack *unwind_sample(const struct scene *scene, const struct record *record)
{
	struct stack *stack = empty_stack();
	const struct sample *sample = &record->sample;

	if (!chain_follow(stack, scene, record) && sample->stack_size && scene->abi) {
		struct walker walker = walker_new(arch_of_task(scene->abi, sample->user_abi),
						  scene->space);

		if (walker_start(&walker, record))
			stack->end = walk_copy(stack, &walker);
	}
	if (!stack->depth)
		stack_push(stack, space_frame(scene->space, sample->ip));
	return stack;
}

bool unwind_is_entry(const struct frame *frame)
{
	enum role role = role_of(frame);

	return role == ROLE_ENTRY || role == ROLE_ROOT;
}

/* Undoes a call, of which no instruction has run. */
static void leave_call(struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 *registers = walker->registers;

	walker->interrupted = false;
	if (abi->lr != ARCH_NONE) {
		registers[abi->ip] = registers[abi->lr];
		return;
	}
	walker_read(walker, registers[abi->sp], &registers[abi->ip]);
	registers[abi->sp] += abi->word_size;
}

const struct stack *unwind_stopped(const struct space *space, const struct arch_abi *abi,
				   const u64 *registers, struct bytes copy, bool copy_was_cut)
{
	struct stack *stack = empty_stack();
	struct walker walker = walker_new(abi, space);

	walker.stack = copy;
	walker.stack_address = registers[abi->sp];
	walker.stack_was_cut = copy_was_cut;
	memcpy(walker.registers, registers, sizeof(walker.registers));
	if (!space_find(space, registers[abi->ip])) {
		stack_push(stack, space_frame(NULL, registers[abi->ip]));
		leave_call(&walker);
	}
	stack->end = walk_copy(stack, &walker);
	return stack;
}
