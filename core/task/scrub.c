// SPDX-License-Identifier: MIT
#include "core/task/scrub.h"

#include <string.h>

#include "core/event/event.h"

/* Regions of this size turn most words away with one look. Their bits are below any signature. */
#define REGION_SIZE (256 * KIB)

struct sieve {
	const struct arch_abi *abi;
	const struct maps *table;
	bool *regions;
	map_list maps;
	u64 code_mask;
	u64 stack_start, stack_size;
};

static HOT_INLINE u32 region_of(u32 address)
{
	return address / REGION_SIZE % SCRUB_REGIONS;
}

static void mark_regions(struct sieve *sieve, u32 start, u64 size)
{
	u32 last = (start % REGION_SIZE + (u32)min(size, SCRUB_REGIONS * REGION_SIZE)) /
		   REGION_SIZE;

	for (u32 i = 0; i <= last; i++)
		sieve->regions[region_of(start + i * REGION_SIZE)] = true;
}

static u64 sift(const struct sieve *sieve, u64 word)
{
	if (word - sieve->stack_start < sieve->stack_size)
		return word;
	return maps_find(sieve->table, sieve->maps, word & sieve->code_mask) ? word : 0;
}

static void sieve_init(struct sieve *sieve, struct tasks *tasks, const struct sample *sample)
{
	const struct task *process = task_find(tasks, sample->pid);

	memset(sieve->regions, 0, SCRUB_REGIONS);
	sieve->maps = process ? process->maps : 0;
	for (map_list i = sieve->maps; i; i = tasks->maps.maps[i].older)
		mark_regions(sieve, tasks->maps.maps[i].start, tasks->maps.maps[i].length);
	sieve->code_mask = arch_code_mask(sieve->abi, maps_last_address(&tasks->maps, sieve->maps));
	if (sample->stack_register) {
		sieve->stack_start = sample->user_regs.at[sample->stack_register - 1] - STACK_BELOW;
		sieve->stack_size = STACK_BELOW + sample->stack.size + STACK_ABOVE;
		mark_regions(sieve, sieve->stack_start, sieve->stack_size);
	}
}

static void scrub_registers(const struct sieve *sieve, struct record *record, u64 *copy)
{
	struct words *regs = &record->sample.user_regs;
	int ip = arch_register_index(record->event->attr.sample_regs_user, sieve->abi->ip);

	regs->nr = min(regs->nr, ARCH_MAX_REGISTERS);
	for (u32 i = 0; i < regs->nr; i++)
		copy[i] = (int)i == ip ? regs->at[i] : sift(sieve, regs->at[i]);
	regs->at = copy;
}

/* The room that the kernel gave is a multiple of 8, so a last half word can be read. */
static void scrub_stack(const struct sieve *sieve, struct bytes *stack, u64 *copy)
{
	size_t count = ALIGN_UP(stack->size, sizeof(u64)) / sizeof(u64);
	const bool *regions = sieve->regions;

	memset(copy, 0, count * sizeof(u64));
	if (sieve->abi->word_size == sizeof(u32)) {
		const u32 *words = (const u32 *)stack->at;

		for (size_t i = 0; i < 2 * count; i++)
			if (regions[region_of(words[i])])
				((u32 *)copy)[i] = sift(sieve, words[i]);
	} else {
		const u64 *words = (const u64 *)stack->at;

		for (size_t i = 0; i < count; i++)
			if (regions[region_of(words[i])])
				copy[i] = sift(sieve, words[i]);
	}
	stack->at = (const u8 *)copy;
}

void scrub(struct scrubber *scrubber, struct tasks *tasks, struct record *sample)
{
	struct bytes *stack = &sample->sample.stack;
	const struct arch_abi *abi = arch_of_task(arch_kernel(), sample->sample.user_abi);
	u32 sp = arch_register_index(sample->event->attr.sample_regs_user, abi->sp);
	struct sieve sieve = { abi, &tasks->maps, scrubber->regions };

	sample->sample.stack_register = sp < sample->sample.user_regs.nr ? sp + 1 : 0;
	stack->size = min(stack->size, sample->sample.stack_used);
	if (scrubber->keep_all)
		return;
	sieve_init(&sieve, tasks, &sample->sample);
	scrub_registers(&sieve, sample, scrubber->registers);
	scrub_stack(&sieve, stack, scrubber->stack);
}
