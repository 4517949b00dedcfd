/* SPDX-License-Identifier: MIT */
/*
 * Names the functions at many offsets of an ELF file, in one pass over its .symtab, or else its
 * .dynsym. The file may hold anything.
 */
#pragma once

#include "core/lib/types.h"

#define ELF_OFFSETS_MAX	   4096
#define ELF_SYMBOLS_MAX	   (1 << 21) /* later ones are not looked at */
#define FUNCTION_NAME_SIZE 128	     /* a longer name is cut */

struct elf_functions {
	/* The caller's, in rising order. Finding their names turns them into addresses. */
	u32 nr;
	u64 offsets[ELF_OFFSETS_MAX];

	/* Where each one's name is in @text: the same for one function, and 0 for none. */
	u16 names[ELF_OFFSETS_MAX];
	u32 text_used;
	char text[64 * KIB];
};

/* With an @fd below 0, or a file that is no ELF file, it finds none. */
void elf_functions_find(struct elf_functions *functions, int fd);
