// SPDX-License-Identifier: MIT
#include "core/task/scrub_chain.h"

#include <string.h>

#include "core/event/event.h"

struct code {
	const struct maps *table;
	map_list maps;
	u64 start, length; /* of the mapping that was found last: most callers share it */
};

/* A call may be the last instruction of its mapping. */
static HOT_INLINE bool returns_to_code(struct code *code, u64 address)
{
	const struct map *map;

	if (address - 1 - code->start < code->length)
		return true;
	map = maps_find(code->table, code->maps, address - 1);
	if (map) {
		code->start = map->start;
		code->length = map->length;
	}
	return map;
}

static void scrub_callers(struct code *code, struct words *chain, u32 first, u64 *copy)
{
	u32 kept = first;

	while (kept < chain->nr && returns_to_code(code, chain->at[kept]))
		kept++;
	if (kept + 1 < chain->nr && kept < SCRUBBED_CHAIN_MAX) {
		memmove(copy, chain->at, kept * sizeof(u64));
		for (u32 i = kept + 1; i < chain->nr && kept < SCRUBBED_CHAIN_MAX; i++)
			if (returns_to_code(code, chain->at[i]))
				copy[kept++] = chain->at[i];
		chain->at = copy;
	}
	chain->nr = kept;
}

/* A function that has saved this register may keep data in it. */
static void scrub_link_register(struct code *code, struct record *record, u64 *copy)
{
	const struct arch_abi *kernel = arch_kernel();
	const struct arch_abi *abi = arch_of_task(kernel, record->sample.user_abi);
	u64 address = *record->sample.user_regs.at;

	if (!event_adds_lr(kernel, &record->event->attr) || returns_to_code(code, address))
		return;
	address &= arch_code_mask(abi, maps_last_address(code->table, code->maps));
	*copy = returns_to_code(code, address) ? address : 0;
	record->sample.user_regs.at = copy;
}

void scrub_chain(struct scrubbed_chain *copy, struct tasks *tasks, struct record *sample)
{
	struct words *chain = &sample->sample.chain, user = chain_user_part(*chain);
	const struct task *process = task_find(tasks, sample->sample.pid);
	struct code code = { &tasks->maps, process ? process->maps : 0 };

	/* The first address is no caller: it is where the task was. */
	if (user.nr > 1)
		scrub_callers(&code, chain, chain->nr - user.nr + 1, copy->chain);
	if (sample->sample.user_regs.nr == 1)
		scrub_link_register(&code, sample, &copy->link_register);
}
