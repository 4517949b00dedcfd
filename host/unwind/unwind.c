// SPDX-License-Identifier: MIT
#include "host/unwind/unwind.h"

#include "host/unwind/step.h"

static void push(struct stack *stack, const struct frame *frame)
{
	for (; frame; frame = frame->inlined_into) {
		if (stack->depth == STACK_DEPTH_MAX) {
			stack->end = STACK_TOO_DEEP;
			return;
		}
		stack->frames[stack->depth++] = frame;
	}
}

/* @mode is a PERF_RECORD_MISC_ value. Nothing is known of a hypervisor's or a guest's code. */
static const struct frame *frame_at(const struct scene *scene, unsigned int mode, u64 address)
{
	if (mode == PERF_RECORD_MISC_KERNEL)
		return kernel_frame(scene->kernel, address);
	return space_frame(mode < PERF_RECORD_MISC_HYPERVISOR ? scene->space : NULL, address);
}

static unsigned int mode_of_context(u64 context)
{
	if (context == PERF_CONTEXT_KERNEL)
		return PERF_RECORD_MISC_KERNEL;
	return context == PERF_CONTEXT_USER ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_HYPERVISOR;
}

/* Returns whether the chain has any of the task's own frames. */
static bool follow_chain(struct stack *stack, const struct scene *scene, struct words chain,
			 unsigned int mode)
{
	bool is_return = false, has_user = false;

	for (u32 at = 0; at < chain.nr; at++) {
		u64 address = chain.at[at];
		const struct frame *frame;

		if (address >= PERF_CONTEXT_MAX) {
			mode = mode_of_context(address);
			is_return = false;
			continue;
		}
		if (!address)
			continue;
		frame = frame_at(scene, mode, address - is_return);
		/* In code without frame pointers the kernel follows whatever that register holds.
		 */
		if (is_return && mode == PERF_RECORD_MISC_USER &&
		    frame->object->kind == OBJECT_NONE)
			continue;
		push(stack, frame);
		is_return = true;
		has_user |= mode == PERF_RECORD_MISC_USER;
	}
	return has_user;
}

static enum stack_end walk_copy(struct stack *stack, const struct space *space,
				struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 mask = arch_code_mask(abi, space_last_address(space));
	bool entered = false;

	while (!stack->end && !walker->outermost) {
		u64 ip = walker->registers[abi->ip] & mask, sp = walker->registers[abi->sp];
		const struct mapping *mapping = space_find(space, ip - !walker->interrupted);
		bool was_interrupted = walker->interrupted;
		const struct step *step;

		if (!mapping) {
			if (!stack->depth)
				push(stack, space_frame(NULL, ip));
			return entered ? STACK_WHOLE : STACK_NO_MAPPING;
		}
		step = step_at(mapping->image, mapping_offset(mapping, ip), walker);
		push(stack, step->frame);
		entered |= step->is_entry;
		if (!step_take(step, walker))
			return entered ? STACK_WHOLE : walker->failure;
		/* Only a leaf can do without a frame, and only a signal can change stacks. */
		if (!walker->outermost && !walker->interrupted &&
		    walker->registers[abi->sp] + was_interrupted <= sp)
			return entered ? STACK_WHOLE : STACK_BAD_FRAME;
	}
	return stack->end;
}

const struct stack *unwind_sample(const struct scene *scene, const struct record *record)
{
	static struct stack *stack;
	const struct sample *sample = &record->sample;
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct walker walker;
	bool has_user;

	if (!stack)
		stack = g_malloc(sizeof(*stack) + STACK_DEPTH_MAX * sizeof(struct frame *));
	*stack = (struct stack){};
	has_user = follow_chain(stack, scene, sample->chain, mode);
	if (!stack->depth && mode != PERF_RECORD_MISC_USER)
		push(stack, frame_at(scene, mode, sample->ip));
	if (!has_user && sample->stack_size && scene->abi &&
	    walker_start(&walker, scene->abi, record))
		stack->end = walk_copy(stack, scene->space, &walker);
	if (!stack->depth)
		push(stack, frame_at(scene, mode, sample->ip));
	return stack;
}
