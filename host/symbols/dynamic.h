/* SPDX-License-Identifier: MIT */
/*
 * The symbols and relocations of an ELF file as the dynamic linker finds them, through the program
 * headers. They are all that is left of a file without section headers.
 */
#pragma once

#include "host/symbols/binary_cursor.h"

struct dynamic {
	const struct binary *binary;
	struct cursor symbols, names;
	u64 nr_symbols; /* all that are defined are among these */
	u64 got;	/* DT_PLTGOT */
	struct relocation_table {
		u64 address, size;
		bool has_addends;
	} relocations[3];
};

struct relocation {
	u64 slot; /* the address of the word that it fills in */
	u64 addend;
	u32 symbol, type;
};

typedef void relocation_fn(void *context, const struct relocation *relocation);

/* What the file lacks is left empty. */
struct dynamic dynamic_read(const struct binary *binary);
/* Fills in @symbol and returns its name, or NULL if there is no such symbol. */
const char *dynamic_symbol(const struct dynamic *dynamic, u64 index, GElf_Sym *symbol);
void dynamic_each_relocation(const struct dynamic *dynamic, relocation_fn *visit, void *context);
