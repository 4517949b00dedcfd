// SPDX-License-Identifier: MIT
#include "core/probe/probe_safety.h"

#include "core/probe/x86_length.h"

/* What the symbols say of an address. */
struct surroundings {
	bool in_function, is_thumb;
	u64 start; /* of the function */
	char kind; /* by the nearest mapping symbol: 'a', 'x', 't' for Thumb, 'd' for data; or 0 */
};

static struct surroundings look_around(const struct elf_image *elf, u64 address)
{
	struct elf_symbols walk = { elf };
	struct surroundings found = { 0 };
	struct elf_symbol symbol;
	u64 kind_from = 0;
	bool in_object = false;

	while (elf_next_symbol(&walk, &symbol)) {
		u64 start = elf_symbol_address(elf, &symbol);
		bool covers = address - start < max(symbol.size, 1);

		if (symbol.type == STT_FUNC && covers && start >= found.start)
			found = (struct surroundings){ true, start != symbol.value, start,
						       found.kind };
		in_object |= symbol.type == STT_OBJECT && covers;
		if (symbol.type == STT_NOTYPE && symbol.name[0] == '$' && start <= address &&
		    start >= kind_from) {
			kind_from = start;
			found.kind = symbol.name[1];
		}
	}
	/* One from before the function is another's, as where only local symbols are left. */
	if (kind_from < found.start && found.kind == 'd')
		found.kind = 0;
	if (in_object)
		found.kind = 'd';
	return found;
}

/* An executable segment may hold headers and constants too. */
static bool is_code(const struct elf_image *elf, u64 address)
{
	struct elf_section section;
	u32 count = 0;

	for (; elf_section(elf, count, &section); count++)
		if (section.flags & SHF_EXECINSTR && address - section.address < section.size)
			return elf_offset_of(elf, address, PF_X) != NEVER;
	return !count && elf_offset_of(elf, address, PF_X) != NEVER;
}

/* Returns 0 if it is not known. */
static unsigned int instruction_length(const struct elf_image *elf, u64 offset)
{
	u8 code[X86_WINDOW] = { 0 };

	memcpy(code, elf->bytes + offset, min(sizeof(code), elf->size - offset));
	if (elf->machine == EM_RISCV)
		return (code[0] & 3) == 3 ? 4 : 2;
	if (elf->machine == EM_386 || elf->machine == EM_X86_64)
		return x86_length(code, elf->machine == EM_X86_64);
	return 0;
}

static bool splits_instruction(const struct elf_image *elf, const struct surroundings *around,
			       u64 address)
{
	u64 wanted = elf_offset_of(elf, address, PF_X), at = wanted - (address - around->start);

	if (elf->machine == EM_ARM || elf->machine == EM_AARCH64)
		return address % 4;
	if (elf->machine == EM_RISCV && address % 2)
		return true;
	if (!around->in_function || at > wanted)
		return false;
	while (at < wanted) {
		unsigned int length = instruction_length(elf, at);

		if (!length)
			return false;
		at += length;
	}
	return at != wanted;
}

const char *probe_hazard(const struct probed_file *file, u64 address, bool is_return)
{
	const struct elf_image *elf = &file->code;
	struct surroundings around = look_around(&file->symbols, address);
	struct elf_section section;

	if (!is_code(elf, address) || around.kind == 'd')
		return "it is data, not code\nto watch a variable, use mem:ADDRESS";
	if (elf->machine == EM_ARM &&
	    (around.in_function ? around.is_thumb : around.kind == 't' || address % 4 == 2))
		return PROBE_IS_THUMB;
	if (splits_instruction(elf, &around, address))
		return "it is in the middle of an instruction\n'objdump -d' shows where they start";
	if (!is_return)
		return NULL;
	if (around.in_function && address != around.start)
		return "a return probe must be at the start of a function\nleave out the offset";
	if (address == elf->entry)
		return "nothing calls a program's entry, so it has no return address\nuse uprobe:";
	if (elf_section_named(elf, ".gopclntab", &section))
		return "Go moves its stacks, and crashes on a return probe's address there\nuse uprobe:";
	return NULL;
}

bool probe_may_be_thumb(const struct probed_file *file, u64 address)
{
	struct surroundings around;

	if (file->code.machine != EM_ARM)
		return false;
	around = look_around(&file->symbols, address);
	return !around.in_function && !around.kind;
}
