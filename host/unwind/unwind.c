// SPDX-License-Identifier: MIT
#include "host/unwind/unwind.h"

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

static const struct frame *frame_at(const struct scene *scene, bool kernel, u64 address)
{
	return kernel ? kernel_frame(scene->kernel, address) : space_frame(scene->space, address);
}

const struct stack *unwind_sample(const struct scene *scene, const struct record *record)
{
	static struct stack *stack;
	const struct sample *sample = &record->sample;
	bool kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	bool caller = false;

	if (!stack)
		stack = g_malloc(sizeof(*stack) + STACK_DEPTH_MAX * sizeof(struct frame *));
	*stack = (struct stack){};
	for (u32 at = 0; at < sample->chain.nr; at++) {
		u64 address = sample->chain.at[at];

		if (address >= PERF_CONTEXT_MAX) {
			kernel = address == PERF_CONTEXT_KERNEL;
			caller = false;
		} else if (address) {
			push(stack, frame_at(scene, kernel, address - caller));
			caller = true;
		}
	}
	if (!stack->depth)
		push(stack, frame_at(scene, kernel, sample->ip));
	return stack;
}
