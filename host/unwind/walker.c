// SPDX-License-Identifier: MIT
#include "host/unwind/walker.h"

#include <string.h>

#include "core/event/event.h"
#include "core/lib/byte_order.h"
#include "core/task/scrub.h"

struct walker walker_new(const struct arch_abi *abi, const struct space *space)
{
	return (struct walker){
		.abi = abi,
		.space = space,
		.code_mask = arch_code_mask(abi, space_last_address(space)),
		.interrupted = true,
	};
}

bool walker_start(struct walker *walker, const struct record *record)
{
	const struct sample *sample = &record->sample;
	const struct arch_abi *abi = walker->abi;
	u64 mask = record->event->attr.sample_regs_user;
	u32 next = 0;

	walker->stack = (struct bytes){ sample->stack.at,
					min(sample->stack.size, sample->stack_used) };
	walker->stack_was_cut = sample->stack_used >= sample->stack_size;
	for (int bit = 0; bit < abi->nr_registers && next < sample->user_regs.nr; bit++)
		if (mask & BIT(bit))
			walker->registers[bit] = walker_word(walker, sample->user_regs.at[next++]);
	walker->stack_address = walker->registers[abi->sp];
	return walker->registers[abi->ip] && walker->stack_address;
}

struct walker walker_returned(const struct walker *walker, u64 address)
{
	struct walker caller = *walker;

	caller.registers[walker->abi->ip] = address;
	caller.interrupted = false;
	return caller;
}

bool walker_is_in_stack(const struct walker *walker, u64 address, u64 least)
{
	return address >= least && !(address % walker->abi->word_size) &&
	       address - walker->stack_address < walker->stack.size + STACK_ABOVE;
}

bool walker_read(struct walker *walker, u64 address, u64 *word)
{
	u64 offset = walker_word(walker, address) - walker->stack_address;
	u32 size = walker->abi->word_size;

	*word = 0;
	if (offset < walker->stack.size && size <= walker->stack.size - offset) {
		*word = load_bytes(walker->stack.at + offset, size);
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
