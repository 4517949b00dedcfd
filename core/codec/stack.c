// SPDX-License-Identifier: MIT
#include "core/codec/model.h"

void code_regs(struct codec *c, u32 context, u64 *abi, struct words *regs, u32 nr)
{
	u64 *at;

	STORE(c, *abi, code_keyed(c, context, c->task, *abi));
	if (!*abi)
		return;
	at = field_room(c, regs->at, nr * sizeof(u64));
	for (u32 i = 0; i < nr; i++)
		STORE(c, at[i], code_keyed(c, CASE(context, i + 1), c->task, at[i]));
	STORE(c, *regs, ((struct words){ at, nr }));
}

void code_stack(struct codec *c, struct sample *sample)
{
	u8 *at;

	STORE(c, sample->stack_size, code_keyed(c, CTX_STACK, c->event, sample->stack_size));
	if (!sample->stack_size)
		return;
	STORE(c, sample->stack_used,
	      code_keyed(c, CASE(CTX_STACK, 1), c->task, sample->stack_used));
	at = code_size(c, CTX_STACK, &sample->stack);
	code_name(c, 0, at, sample->stack.size);
}
