// SPDX-License-Identifier: MIT
/*
 * What mote itself reads of unwind tables. The input is a stack, and at the same time instructions
 * of .ARM.exidx, a DWARF expression of two bytes an operation, and an ELF file with such an index.
 */
#include <assert.h>

#include "host/unwind/exidx.h"
#include "host/unwind/expression.h"

#define STACK_AT 64
#define OPS_MAX	 64

static struct walker walker_on(const struct arch_abi *abi, struct bytes stack)
{
	struct walker walker = { abi, .stack = stack, .stack_address = STACK_AT };

	walker.registers[abi->sp] = STACK_AT;
	return walker;
}

static void evaluate(const struct arch_abi *abi, struct bytes input)
{
	struct walker walker = walker_on(abi, input);
	size_t count = min(input.size / 2, OPS_MAX);
	g_autofree Dwarf_Op *ops = g_new0(Dwarf_Op, count);
	u64 value;

	for (size_t i = 0; i < count; i++)
		ops[i] = (Dwarf_Op){ input.at[2 * i], (int8_t)input.at[2 * i + 1], i };
	if (expression_fetch(&walker, (struct expression){ ops, count }, STACK_AT, &value))
		assert(value == walker_word(&walker, value));
}

static void look_up(struct bytes input)
{
	struct binary *binary = binary_from_bytes("fuzz", input);

	if (!binary)
		return;
	for (u64 address = 0; address < input.size; address += input.size / 4 + 1) {
		struct walker walker = walker_on(&arch_arm, input);

		exidx_step(exidx_find(binary, address), &walker);
	}
	binary_close(binary);
}

/* What is interned lasts until the program ends. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bytes input = { data, size };
	struct walker walker = walker_on(&arch_arm, input);

	exidx_step(input, &walker);
	evaluate(&arch_arm, input);
	evaluate(&arch_arm64, input);
	look_up(input);
	return 0;
}
