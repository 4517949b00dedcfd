/* SPDX-License-Identifier: MIT */
/* What the start of an ELF core dump says of the thread that took the signal. */
#pragma once

#include "arch/core_dumps.h"
#include "core/crash/crash.h"

/* Enough for the ELF header and the first program header, and for the three first notes. */
#define ELF_CORE_PIECE KIB

struct elf_core {
	const struct arch_dump *arch;
	u32 notes_at;			   /* their offset in the dump */
	u64 registers[ARCH_MAX_REGISTERS]; /* by bit */
};

/* Each takes ELF_CORE_PIECE bytes, and returns false if they are not what it needs. */
bool elf_core_read_header(struct elf_core *core, const struct arch_dump *arches, const u8 *bytes);
/* Sets the registers, and in @head the signal with its code and address, ip, sp and process. */
bool elf_core_read_notes(struct elf_core *core, struct crash_head *head, const u8 *bytes);
