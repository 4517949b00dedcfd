/* SPDX-License-Identifier: MIT */
/* A table of functions by address, whatever it was read from. It does not own the names. */
#pragma once

#include <glib.h>

#include "core/lib/types.h"

enum binding {
	BINDING_WEAK,
	BINDING_LOCAL,
	BINDING_GLOBAL
};

struct symbol {
	u64 start, end;
	const char *name; /* raw */
	u8 binding;
	bool open_ended; /* it has no size: it stops at the next symbol, or at end */
};

GArray *symtab_new(void);
/* Sorts the table and keeps the best of each address's names. Call it before any search. */
void symtab_finish(GArray *symbols);

/* The symbol that covers @address, or NULL. @symbols may be NULL. */
const struct symbol *symtab_at(const GArray *symbols, u64 address);

/*
 * The last element of @array that starts at or below @address, or NULL. The elements are sorted by
 * a u64 that is their first member.
 */
void *last_at_or_below(const GArray *array, u64 address);
/* Sorts such elements. */
int by_start(const void *a, const void *b);

/* @name as the user should see it: demangled, printable and interned. */
const char *function_name(const char *name);
