// SPDX-License-Identifier: MIT
#include "core/probe/probe_arguments.h"

#include <elf.h>

#include "core/event/names.h"
#include "core/lib/scan.h"

#define IN_MEMORY	 "mem"
#define ONE_ARGUMENT_MAX 32

/* By bit, as far as their names differ from perf's. */
#define X86_NAMES                                                                          \
	"rax|eax|al rbx|ebx|bl rcx|ecx|cl rdx|edx|dl rsi|esi|sil rdi|edi|dil rbp|ebp|bpl " \
	"rsp|esp|spl"

static bool scan_signed(const char **cursor, u64 *value)
{
	const char *at = *cursor;
	bool is_negative = scan_literal(&at, "-");

	if (!scan_number(&at, 0, value))
		return false;
	*value = is_negative ? -*value : *value;
	*cursor = at;
	return true;
}

static int find_register(const struct arch_abi *abi, const char *name, size_t length)
{
	int bit = words_find(abi->register_names, name, length);

	if (bit >= 0 || !length)
		return max(bit, ARCH_NONE);
	if (abi->elf_machine == EM_X86_64 || abi->elf_machine == EM_386) {
		/* The lower parts of r8 to r15 have a letter at the end. */
		bit = *name == 'r' && strchr("dwb", name[length - 1]) ?
			      words_find(abi->register_names, name, length - 1) :
			      words_find(X86_NAMES, name, length);
	} else if (abi->elf_machine == EM_ARM) {
		bit = words_find("- - - - - - - - - sb sl r11 r12", name, length);
	} else if (abi->elf_machine == EM_AARCH64 && length == 3 && !strncmp(name, "x30", length)) {
		bit = (u8)abi->lr;
	}
	return max(bit, ARCH_NONE);
}

/* x86 marks registers and constants, and a bare number or name there is an address. */
static void add_place(struct buf *text, const char *operand, const char *end,
		      const struct arch_abi *abi)
{
	bool is_x86 = abi->elf_machine == EM_X86_64 || abi->elf_machine == EM_386;
	bool is_marked = strchr("%$#", *operand);
	const char *at = operand + is_marked;
	bool is_direct = is_marked || !is_x86;
	int bit = find_register(abi, at, end - at);
	u64 value = 0;
	bool is_number = scan_signed(&at, &value) || scan_literal(&at, "zero") ||
			 scan_literal(&at, "xzr");

	/* MIPS marks the number of a register, and 0 is the one that holds 0. */
	if (abi->elf_machine == EM_MIPS && is_marked && at == end &&
	    value - 1 < abi->nr_registers - 1u)
		bit = (int)value;
	if (is_direct && bit != ARCH_NONE)
		words_get(abi->register_names, bit, text);
	else if (is_direct && is_number && at == end)
		buf_printf(text, "%lld", (s64)value);
	else
		buf_puts(text, IN_MEMORY);
}

void probe_arguments_from_note(struct buf *text, const char *operands, const struct arch_abi *abi)
{
	for (size_t length;
	     (length = scan_word(&operands)) && text->length + ONE_ARGUMENT_MAX < text->size;) {
		const char *at = operands - length;
		const char *sign = memchr(at, '@', length);
		u64 size;

		/* The rest of an operand that has a space in it, such as [sp, 12]. */
		if (!sign || !scan_signed(&at, &size))
			continue;
		buf_printf(text, "%s%d@", text->length ? "+" : "", (s8)size);
		/* Between the two, an f marks floating point. */
		if (at == sign && sign + 1 < operands)
			add_place(text, sign + 1, operands, abi);
		else
			buf_puts(text, IN_MEMORY);
	}
}

bool probe_argument_next(const char **cursor, const struct arch_abi *abi,
			 struct probe_argument *argument)
{
	const char *at = *cursor, *end = at + strcspn(at, "+");
	u64 size;

	if (!scan_signed(&at, &size) || !scan_literal(&at, "@"))
		return false;
	*argument = (struct probe_argument){ (s8)size,
					     words_find(abi->register_names, at, end - at) };
	if (argument->bit < 0) {
		argument->bit = ARCH_NONE;
		argument->is_constant = scan_signed(&at, &argument->value);
		if ((!argument->is_constant && !scan_literal(&at, IN_MEMORY)) || at != end)
			return false;
	}
	*cursor = end + !!*end;
	return true;
}
