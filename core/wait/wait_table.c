// SPDX-License-Identifier: MIT
/* The tasks and their stacks. Both fill their storage from the front, to touch few pages. */
#include "core/wait/wait_parts.h"

struct held_stack {
	struct held_stack *next_free;
	u16 misc, nr_frames, nr_regs;
	u32 copy_size, copy_room;
	u64 ip, user_abi;
	u64 chain[WAIT_CHAIN_MAX];
	u64 regs_and_copy[];
};

static struct wait_task **link_to(struct waits *waits, u32 tid)
{
	struct wait_task **link = &waits->buckets[tid % WAIT_BUCKETS];

	while (*link && (*link)->tid != tid)
		link = &(*link)->next;
	return link;
}

struct wait_task *wait_task_find(struct waits *waits, u32 tid)
{
	return *link_to(waits, tid);
}

struct wait_task *wait_task_get(struct waits *waits, u32 tid)
{
	struct wait_task **link = link_to(waits, tid), *task = waits->free_tasks;
	u32 pid;

	if (*link || !tid)
		return *link;
	pid = waits->process_of(waits->context, tid);
	if (!pid)
		return NULL;
	if (task) {
		waits->free_tasks = task->next;
	} else if (waits->nr_tasks < waits->max_tasks) {
		task = &waits->tasks[waits->nr_tasks++];
	} else {
		waits->lost_tasks++;
		waits->since = waits->now;
		return NULL;
	}
	*task = (struct wait_task){ tid, pid, .flags = WAIT_UNSEEN, .prio = WAIT_NO_PRIO };
	task->active.since = task->left_at = task->written_at = waits->since;
	return *link = task;
}

void wait_task_forget(struct waits *waits, struct wait_task *task)
{
	wait_stack_drop(waits, task);
	*link_to(waits, task->tid) = task->next;
	task->tid = 0;
	task->next = waits->free_tasks;
	waits->free_tasks = task;
}

void waits_expect(struct waits *waits, u32 tid)
{
	wait_task_get(waits, tid);
}

void waits_restart(struct waits *waits, u64 time)
{
	waits->since = waits->now = max(time, waits->now);
	waits->nr_tasks = waits->nr_stack_words = 0;
	waits->free_tasks = NULL;
	waits->free_stacks = NULL;
	memset(waits->buckets, 0, sizeof(waits->buckets));
	for (struct wait_cpu *cpu = waits->cpus; cpu < waits->cpus + waits->nr_cpus; cpu++)
		if (cpu->is_known)
			*cpu = (struct wait_cpu){ .last_event = cpu->last_event };
}

static struct held_stack *new_stack(struct waits *waits)
{
	const struct event *event = waits->event;
	struct held_stack *stack = waits->free_stacks;
	u32 words = (sizeof(*stack) + event->attr.sample_stack_user) / sizeof(u64) +
		    event->layout.nr_user_regs;

	if (stack) {
		waits->free_stacks = stack->next_free;
	} else if (words <= waits->max_stack_words - waits->nr_stack_words) {
		stack = (struct held_stack *)(waits->stack_words + waits->nr_stack_words);
		waits->nr_stack_words += words;
	} else {
		waits->lost_stacks++;
	}
	return stack;
}

void wait_stack_drop(struct waits *waits, struct wait_task *task)
{
	if (!task->stack)
		return;
	task->stack->next_free = waits->free_stacks;
	waits->free_stacks = task->stack;
	task->stack = NULL;
}

static void hold_copy(const struct event *event, struct held_stack *stack,
		      const struct sample *sample)
{
	stack->user_abi = sample->user_abi;
	stack->nr_regs = min(sample->user_regs.nr, event->layout.nr_user_regs);
	stack->copy_room = min(sample->stack_size, event->attr.sample_stack_user);
	stack->copy_size = min(sample->stack_used, stack->copy_room);
	if (stack->nr_regs)
		memcpy(stack->regs_and_copy, sample->user_regs.at, stack->nr_regs * sizeof(u64));
	if (stack->copy_size)
		memcpy(stack->regs_and_copy + stack->nr_regs, sample->stack.at, stack->copy_size);
}

void waits_keep_stack(struct waits *waits, u32 tid, const struct record *record)
{
	const struct sample *sample = &record->sample;
	struct wait_task *task = wait_task_get(waits, tid);
	struct held_stack *stack;

	if (!task)
		return;
	/* At the very end of its exit, a task has no ids. */
	if ((s32)sample->pid > 0)
		task->pid = sample->pid;
	stack = task->stack = task->stack ?: new_stack(waits);
	if (!stack)
		return;
	stack->misc = record->misc;
	stack->ip = sample->ip;
	stack->nr_frames = min(sample->chain.nr, WAIT_CHAIN_MAX);
	memcpy(stack->chain, sample->chain.at, stack->nr_frames * sizeof(u64));
	if (IS_ENABLED(CONFIG_DWARF))
		hold_copy(waits->event, stack, sample);
}

void wait_stack_show(const struct wait_task *task, struct record *record)
{
	const struct held_stack *stack = task->stack;
	struct sample *sample = &record->sample;

	if (!stack)
		return;
	record->misc = stack->misc;
	sample->ip = stack->ip;
	sample->chain = (struct words){ stack->chain, stack->nr_frames };
	if (!IS_ENABLED(CONFIG_DWARF) || !stack->nr_regs)
		return;
	sample->user_abi = stack->user_abi;
	sample->user_regs = (struct words){ stack->regs_and_copy, stack->nr_regs };
	if (!stack->copy_size)
		return;
	sample->stack = (struct bytes){ (const u8 *)(stack->regs_and_copy + stack->nr_regs),
					stack->copy_size };
	sample->stack_size = stack->copy_room;
	sample->stack_used = stack->copy_size;
}
