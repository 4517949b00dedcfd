// SPDX-License-Identifier: MIT
#include "host/unwind/cfi.h"

#include <stdlib.h>
#include <string.h>

#include "host/symbols/debug_data.h"
#include "host/symbols/intern.h"
#include "host/unwind/expression.h"

/* What libdw asks for as room for a simple rule. */
#define SIMPLE_OPS 3

struct cfi_rules {
	struct expression cfa;
	int return_bit; /* the register that ends up with the return address */
	bool signal, outermost;
	unsigned int nr_saved;
	/* The other registers keep their values. */
	struct saved_register {
		int bit;
		struct expression place;
	} saved[];
};

static struct expression keep_ops(const Dwarf_Op *ops, size_t nr_ops)
{
	return (struct expression){ keep(ops, nr_ops * sizeof(*ops)), nr_ops };
}

static Dwarf_Frame *find_frame(struct image *image, u64 address)
{
	struct binary *code = image->code;
	Dwarf_Frame *frame;

	if (code && !code->eh_frame)
		code->eh_frame = dwarf_getcfi_elf(code->elf);
	if (code && !dwarf_cfi_addrframe(code->eh_frame, address, &frame))
		return frame;
	if (!dwarf_cfi_addrframe(dwarf_getcfi(binary_dwarf(image->debug)), address, &frame))
		return frame;
	return NULL;
}

const struct cfi_rules *cfi_find(struct image *image, const struct arch_abi *abi, u64 address)
{
	g_autofree Dwarf_Frame *frame = find_frame(image, address);
	g_autofree struct cfi_rules *rules = NULL;
	Dwarf_Op room[SIMPLE_OPS], *ops;
	size_t nr_ops;

	if (!frame || dwarf_frame_cfa(frame, &ops, &nr_ops) || !nr_ops)
		return NULL;
	rules = g_malloc0(sizeof(*rules) + ARCH_MAX_REGISTERS * sizeof(rules->saved[0]));
	rules->cfa = keep_ops(ops, nr_ops);
	rules->return_bit = walker_bit(abi, dwarf_frame_info(frame, NULL, NULL, &rules->signal));
	if (rules->return_bit == ARCH_NONE)
		return NULL;

	for (int bit = 0; bit < abi->nr_registers; bit++) {
		if (abi->dwarf[bit] == ARCH_NONE ||
		    dwarf_frame_register(frame, abi->dwarf[bit], room, &ops, &nr_ops))
			continue;
		if (nr_ops)
			rules->saved[rules->nr_saved++] =
				(struct saved_register){ bit, keep_ops(ops, nr_ops) };
		/*
		 * No ops at a real pointer is libdw's way to say "undefined". For MIPS, whose first
		 * rules are borrowed, it also says so of a return address that is not saved yet.
		 */
		else if (ops && bit == rules->return_bit && abi->elf_machine != EM_MIPS)
			rules->outermost = true;
	}
	return keep(rules, sizeof(*rules) + rules->nr_saved * sizeof(rules->saved[0]));
}

bool cfi_step(const struct cfi_rules *rules, struct walker *walker)
{
	const struct arch_abi *abi = walker->abi;
	u64 caller[ARCH_MAX_REGISTERS], cfa;

	walker->outermost = rules->outermost;
	if (rules->outermost)
		return true;
	if (!expression_value(walker, rules->cfa, 0, &cfa))
		return false;
	memcpy(caller, walker->registers, sizeof(caller));
	caller[abi->sp] = cfa;
	for (unsigned int i = 0; i < rules->nr_saved; i++) {
		const struct saved_register *saved = &rules->saved[i];
		u64 value;

		/*
		 * In an epilogue the tables may still place a register below the stack pointer, and
		 * so outside the copy. It has been restored by then.
		 */
		if (expression_fetch(walker, saved->place, cfa, &value))
			caller[saved->bit] = value;
		else if (saved->bit == rules->return_bit)
			return false;
	}
	caller[abi->ip] = caller[rules->return_bit];
	memcpy(walker->registers, caller, sizeof(caller));
	walker->interrupted = rules->signal;
	return true;
}
