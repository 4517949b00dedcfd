// SPDX-License-Identifier: MIT
#include "host/unwind/kernel_chain.h"

#include "core/event/event.h"
#include "core/record/fields.h"
#include "host/unwind/call_check.h"

/* Processors that keep a call stack have room for this many calls, or for twice as many. */
#define BRANCH_RECORDS_LEAST 16

void stack_push(struct stack *stack, const struct frame *frame)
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

/* Adds what comes before the task's own part of @chain, and returns that part. */
static struct words follow_to_user(struct stack *stack, const struct scene *scene,
				   struct words chain, unsigned int mode)
{
	bool is_return = false;

	for (; chain.nr; chain.at++, chain.nr--) {
		u64 address = *chain.at;

		if (address == PERF_CONTEXT_USER_DEFERRED) {
			if (!scene->deferred.nr)
				stack->end = STACK_NO_DEFERRED;
			return scene->deferred;
		}
		if (address >= PERF_CONTEXT_MAX) {
			mode = mode_of_context(address);
			is_return = false;
		} else if (address && mode == PERF_RECORD_MISC_USER) {
			break;
		} else if (address) {
			stack_push(stack, frame_at(scene, mode, address - is_return));
			is_return = true;
		}
	}
	return chain;
}

/* In code without frame pointers the kernel follows whatever that register holds. */
static void push_caller(struct stack *stack, const struct scene *scene, u64 address)
{
	const struct frame *frame = space_frame(scene->space, address);

	if (frame->object->kind != OBJECT_NONE)
		stack_push(stack, frame);
}

/* Each record is a call that has not returned, the newest first. */
static void follow_branches(struct stack *stack, const struct scene *scene,
			    const struct record *record, u64 ip)
{
	u64 count = record->sample.nr_branches;
	const u64 *branch = record->sample.branches.at + record->layout->branch_hw_index;
	bool is_whole = count < BRANCH_RECORDS_LEAST || count & (count - 1);

	stack_push(stack, space_frame(scene->space, ip ?: branch[1]));
	for (; count; count--, branch += WORDS_PER_BRANCH)
		push_caller(stack, scene, branch[0]);
	for (unsigned int i = stack->depth; !is_whole && i--;)
		is_whole = unwind_is_entry(stack->frames[i]);
	if (!is_whole && !stack->end)
		stack->end = STACK_NO_BRANCHES;
}

/* An arm64 kernel has the link register of a 32-bit task under both numbers. */
static u64 sampled_lr(const struct scene *scene, const struct arch_abi *abi,
		      const struct record *record)
{
	u64 mask = record->event->attr.sample_regs_user;
	struct words registers = record->sample.user_regs;
	u32 index = arch_register_index(mask, scene->abi->lr);

	if (index >= registers.nr)
		index = arch_register_index(mask, abi->lr);
	return index < registers.nr ? registers.at[index] : 0;
}

/*
 * The frame pointer of a function that has made no frame is its caller's, and so the chain goes on
 * with the caller's caller. Returns the one between, or NULL if none is missing.
 */
static const struct frame *missing_caller(const struct scene *scene, const struct record *record,
					  struct words chain)
{
	const struct arch_abi *abi = arch_of_task(scene->abi, record->sample.user_abi);
	u64 lr = sampled_lr(scene, abi, record);
	struct walker leaf = walker_new(abi, scene->space), caller, next, by_tables;
	const struct step *step;
	enum link link;

	leaf.registers[abi->ip] = chain.at[0];
	leaf.registers[abi->lr] = lr = walker_word(&leaf, lr);
	caller = walker_returned(&leaf, lr);
	next = walker_returned(&leaf, chain.nr > 1 ? chain.at[1] : 0);
	step = step_at(&leaf);
	if (!step || walker_ip(&caller) == walker_ip(&next))
		return NULL;
	link = link_by_lr(&leaf, &caller);
	if (link == LINK_NONE)
		return NULL;

	/* Without a stack, the tables lead on only while the return address is in its register. */
	by_tables = leaf;
	if (link == LINK_EXACT ||
	    (step_is_known(step) ? step_take(step, &by_tables) && !by_tables.outermost :
				   link == LINK_ANY && link_of(&leaf, &next) != LINK_EXACT))
		return step_at(&caller)->frame;
	return NULL;
}

static void follow_user(struct stack *stack, const struct scene *scene, const struct record *record,
			struct words chain)
{
	stack_push(stack, space_frame(scene->space, chain.at[0]));
	if (record->sample.user_abi && scene->abi && scene->abi->chains_lack_lr)
		stack_push(stack, missing_caller(scene, record, chain));
	for (u32 i = 1; i < chain.nr && chain.at[i] < PERF_CONTEXT_MAX; i++)
		if (chain.at[i])
			push_caller(stack, scene, chain.at[i] - 1);
}

bool chain_follow(struct stack *stack, const struct scene *scene, const struct record *record)
{
	const struct sample *sample = &record->sample;
	unsigned int mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct words user = follow_to_user(stack, scene, sample->chain, mode);
	u64 ip = user.nr ? *user.at : mode == PERF_RECORD_MISC_USER ? sample->ip : 0;

	if (!stack->depth && mode != PERF_RECORD_MISC_USER && !user.nr)
		stack_push(stack, frame_at(scene, mode, sample->ip));
	/* A kernel thread has no user part, and the records are another task's. */
	if (sample->nr_branches && (ip || !sample->chain.nr) &&
	    record->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) {
		follow_branches(stack, scene, record, ip);
		return true;
	}
	if (user.nr)
		follow_user(stack, scene, record, user);
	return user.nr;
}
