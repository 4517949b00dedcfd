// SPDX-License-Identifier: MIT
#include "core/crash/elf_core.h"

#include <elf.h>

#include "core/lib/byte_order.h"

/* A process has 65,530 mappings at most, unless its owner says otherwise. */
#define NOTES_AT_MAX (16 * MIB)
/* struct elf_prpsinfo ends with the name, and then this much of the command line. */
#define ARGUMENTS_SIZE 80
#define SIGINFO_SIZE   128

bool elf_core_read_header(struct elf_core *core, const struct arch_dump *arches, const u8 *bytes)
{
	bool wide = bytes[EI_CLASS] == ELFCLASS64;
	size_t word = wide ? sizeof(u64) : sizeof(u32);
	/* The kernel puts the program headers next, and that of the notes first. */
	const u8 *notes = bytes + (wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr));
	u16 machine = load_bytes(bytes + offsetof(Elf32_Ehdr, e_machine), sizeof(machine));

	for (core->arch = arches; core->arch->abi; core->arch++)
		if (core->arch->abi->elf_machine == machine && core->arch->abi->word_size == word)
			break;
	core->notes_at = load_bytes(notes + word + LOW_HALF * (word - sizeof(u32)), sizeof(u32));
	return core->arch->abi && !memcmp(bytes, ELFMAG, SELFMAG) &&
	       load_bytes(notes, sizeof(u32)) == PT_NOTE && core->notes_at < NOTES_AT_MAX;
}

/* Before pr_reg come the signal, two sets of signals, four ids and four timevals. */
static void read_registers(struct elf_core *core, const u8 *status, size_t size)
{
	const struct arch_dump *arch = core->arch;
	size_t word = arch->abi->word_size, first = 8 * sizeof(u32) + 10 * word;

	for (int bit = 0; bit < arch->abi->nr_registers; bit++) {
		int index = arch->words ? arch->words[bit] : bit;

		if (index != ARCH_NONE && first + (index + 1) * word <= size)
			core->registers[bit] = load_bytes(status + first + index * word, word);
	}
}

/* si_signo, si_errno, si_code, and a union that is aligned to a word. */
static void read_signal(const struct arch_dump *arch, struct crash_head *head, const u8 *info)
{
	size_t word = head->word_size;

	head->signal = load_bytes(info, sizeof(u32));
	head->code = (s32)load_bytes(info + (arch->code_before_errno ? 1 : 2) * sizeof(u32),
				     sizeof(u32));
	head->address = load_bytes(info + 2 * sizeof(u32) + word,
				   head->code > 0 ? word : sizeof(u32));
}

/* The thread that took the signal comes first, and the other threads only after NT_SIGINFO. */
bool elf_core_read_notes(struct elf_core *core, struct crash_head *head, const u8 *bytes)
{
	const struct arch_abi *abi = core->arch->abi;
	Elf32_Nhdr note;

	head->word_size = abi->word_size;
	for (u64 at = 0; !head->signal && at + sizeof(note) <= ELF_CORE_PIECE;
	     at += ALIGN_UP(note.n_descsz, 4)) {
		memcpy(&note, bytes + at, sizeof(note));
		at += sizeof(note) + ALIGN_UP((u64)note.n_namesz, 4);
		if (at + note.n_descsz > ELF_CORE_PIECE)
			break;
		if (note.n_type == NT_PRSTATUS)
			read_registers(core, bytes + at, note.n_descsz);
		else if (note.n_type == NT_PRPSINFO && note.n_descsz >= COMM_SIZE + ARGUMENTS_SIZE)
			memcpy(head->process,
			       bytes + at + note.n_descsz - ARGUMENTS_SIZE - COMM_SIZE,
			       COMM_SIZE - 1);
		else if (note.n_type == NT_SIGINFO && note.n_descsz == SIGINFO_SIZE)
			read_signal(core->arch, head, bytes + at);
	}
	head->ip = core->registers[abi->ip];
	head->sp = core->registers[abi->sp];
	return head->signal;
}
