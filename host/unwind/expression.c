// SPDX-License-Identifier: MIT
/* It has no branches, so the time that an expression takes is bounded by its length. */
#include "host/unwind/expression.h"

#include <dwarf.h>

#define OPERANDS_MAX 16

struct operands {
	u64 values[OPERANDS_MAX];
	unsigned int count;
};

static bool push(struct operands *operands, u64 value)
{
	if (operands->count == OPERANDS_MAX)
		return false;
	operands->values[operands->count++] = value;
	return true;
}

static bool push_register(struct operands *operands, const struct walker *walker, u64 number,
			  u64 offset)
{
	int bit = walker_bit(walker->abi, number);

	return bit != ARCH_NONE && push(operands, walker->registers[bit] + offset);
}

static bool combine(u8 atom, u64 *left, u64 right)
{
	/* clang-format off */
	switch (atom) {
	case DW_OP_plus:  *left += right; return true;
	case DW_OP_minus: *left -= right; return true;
	case DW_OP_mul:   *left *= right; return true;
	case DW_OP_and:   *left &= right; return true;
	case DW_OP_or:    *left |= right; return true;
	case DW_OP_shl:   *left <<= right % 64; return true;
	case DW_OP_shr:   *left >>= right % 64; return true;
	case DW_OP_ge:    *left = (s64)*left >= (s64)right; return true;
	case DW_OP_drop:  return true;
	default:          return false;
	}
	/* clang-format on */
}

static bool apply(struct operands *operands, struct walker *walker, const Dwarf_Op *op, u64 cfa)
{
	u64 *top;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		return push(operands, cfa);
	case DW_OP_lit0 ... DW_OP_lit31:
		return push(operands, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push(operands, op->number);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(operands, walker, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(operands, walker, op->number, op->number2);
	case DW_OP_regx:
		return push_register(operands, walker, op->number, 0);
	}

	if (!operands->count)
		return false;
	top = &operands->values[operands->count - 1];
	switch (op->atom) {
	case DW_OP_stack_value:
		return true;
	case DW_OP_plus_uconst:
		*top += op->number;
		return true;
	case DW_OP_deref:
		return walker_read(walker, *top, top);
	case DW_OP_dup:
		return push(operands, *top);
	default:
		return --operands->count && combine(op->atom, top - 1, *top);
	}
}

bool expression_value(struct walker *walker, struct expression expression, u64 cfa, u64 *value)
{
	struct operands operands;

	operands.count = 0;
	walker->failure = STACK_BAD_FRAME;
	for (size_t i = 0; i < expression.nr_ops; i++)
		if (!apply(&operands, walker, &expression.ops[i], cfa))
			return false;
	if (operands.count)
		*value = walker_word(walker, operands.values[operands.count - 1]);
	return operands.count;
}

bool expression_fetch(struct walker *walker, struct expression expression, u64 cfa, u64 *value)
{
	u8 last;

	if (!expression_value(walker, expression, cfa, value))
		return false;
	last = expression.ops[expression.nr_ops - 1].atom;
	return last == DW_OP_stack_value || last == DW_OP_regx ||
	       walker_read(walker, *value, value);
}
