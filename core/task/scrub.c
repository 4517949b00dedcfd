// SPDX-License-Identifier: MIT
#include "core/task/scrub.h"

#include <string.h>

#include "arch/arch.h"
#include "core/event/event.h"
#include "core/task/tasks.h"

/* A frame pointer may lead a little past the copy, and a red zone lies below the stack pointer. */
#define STACK_ABOVE (64 * KIB)
#define STACK_BELOW 256

struct sieve {
	const struct arch_abi *abi;
	map_list maps;
	u64 code_start, code_end; /* around all mappings, to turn most words away at once */
	u64 code_mask;
	u64 stack_start, stack_size;
};

bool keep_full_stacks;

static u64 sift(const struct sieve *sieve, u64 word)
{
	u64 address = word & sieve->code_mask;

	if (word - sieve->stack_start < sieve->stack_size)
		return word;
	if (address < sieve->code_start || address >= sieve->code_end)
		return 0;
	return maps_find(&tasks.maps, sieve->maps, address) ? word : 0;
}

static void sieve_init(struct sieve *sieve, const struct record *record, const struct arch_abi *abi)
{
	const struct sample *sample = &record->sample;
	const struct task *process = task_find(sample->pid);

	*sieve = (struct sieve){ abi, process ? process->maps : 0, UINT64_MAX };
	for (map_list i = sieve->maps; i; i = tasks.maps.maps[i].older) {
		const struct map *map = &tasks.maps.maps[i];

		sieve->code_start = min(sieve->code_start, map->start);
		sieve->code_end = max(sieve->code_end, map->start + map->length);
	}
	sieve->code_mask = arch_code_mask(abi, sieve->code_end - 1);
	if (sample->stack_register) {
		sieve->stack_start = sample->user_regs.at[sample->stack_register - 1] - STACK_BELOW;
		sieve->stack_size = STACK_BELOW + sample->stack.size + STACK_ABOVE;
	}
}

static void scrub_registers(const struct sieve *sieve, struct record *record)
{
	static u64 copy[ARCH_MAX_REGISTERS];
	struct words *regs = &record->sample.user_regs;
	int ip = arch_register_index(record->event->attr.sample_regs_user, sieve->abi->ip);

	regs->nr = min(regs->nr, ARCH_MAX_REGISTERS);
	for (u32 i = 0; i < regs->nr; i++)
		copy[i] = (int)i == ip ? regs->at[i] : sift(sieve, regs->at[i]);
	regs->at = copy;
}

static void scrub_stack(const struct sieve *sieve, struct bytes *stack)
{
	static u64 copy[RECORD_MAX / sizeof(u64)];
	const u64 *words = (const u64 *)stack->at;
	bool narrow = sieve->abi->word_size == sizeof(u32);

	/* The room that the kernel gave is a multiple of 8, so a last half word can be read. */
	for (u32 i = 0; i * sizeof(u64) < stack->size; i++) {
		u64 word = words[i];

		if (word && narrow)
			word = sift(sieve, (u32)word) | sift(sieve, word >> 32) << 32;
		else if (word)
			word = sift(sieve, word);
		copy[i] = word;
	}
	stack->at = (const u8 *)copy;
}

void scrub(struct record *sample)
{
	struct bytes *stack = &sample->sample.stack;
	const struct arch_abi *abi = arch_of_task(arch_kernel(), sample->sample.user_abi);
	u32 sp = arch_register_index(sample->event->attr.sample_regs_user, abi->sp);
	struct sieve sieve;

	sample->sample.stack_register = sp < sample->sample.user_regs.nr ? sp + 1 : 0;
	stack->size = min(stack->size, sample->sample.stack_used);
	if (keep_full_stacks)
		return;
	sieve_init(&sieve, sample, abi);
	scrub_registers(&sieve, sample);
	scrub_stack(&sieve, stack);
}
