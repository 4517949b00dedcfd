// SPDX-License-Identifier: MIT
#include "host/unwind/walker.h"

#include <string.h>

#include "core/event/event.h"

bool walker_start(struct walker *walker, const struct arch_abi *kernel, const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct arch_abi *abi = arch_of_task(kernel, sample->user_abi);
	u64 mask = record->event->attr.sample_regs_user;
	u32 next = 0;

	*walker = (struct walker){
		.abi = abi,
		.interrupted = true,
		.stack = { sample->stack.at, min(sample->stack.size, sample->stack_used) },
		.stack_was_cut = sample->stack_used >= sample->stack_size,
	};
	for (int bit = 0; bit < abi->nr_registers && next < sample->user_regs.nr; bit++)
		if (mask & BIT(bit))
			walker->registers[bit] = walker_word(walker, sample->user_regs.at[next++]);
	walker->stack_address = walker->registers[abi->sp];
	return walker->registers[abi->ip] && walker->stack_address;
}

bool walker_read(struct walker *walker, u64 address, u64 *word)
{
	u64 offset = walker_word(walker, address) - walker->stack_address;
	u32 size = walker->abi->word_size;

	*word = 0;
	if (offset < walker->stack.size && size <= walker->stack.size - offset) {
		memcpy(word, walker->stack.at + offset, size);
		return true;
	}
	walker->failure = walker->stack_was_cut && (s64)offset >= 0 ? STACK_COPY_SHORT :
								      STACK_BAD_FRAME;
	return false;
}

int walker_bit(const struct arch_abi *abi, u64 number)
{
	for (int bit = 0; bit < abi->nr_registers; bit++)
		if (abi->dwarf[bit] != ARCH_NONE && (u64)abi->dwarf[bit] == number)
			return bit;
	return ARCH_NONE;
}
