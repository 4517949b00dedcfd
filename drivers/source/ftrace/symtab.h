/* SPDX-License-Identifier: MIT */
/*
 * The kernel functions that have been looked up so far. A pass over kallsyms is slow and the file
 * cannot be sought in, so addresses are gathered, resolved in batches, and remembered.
 *
 * The table holds CONFIG_KERNEL_SYMBOLS_MAX functions. When a batch might not fit it is emptied,
 * which costs later passes and no names. Pointers into it last until the next symtab_resolve().
 */
#pragma once

#include "core/lib/types.h"

/* The most addresses in a batch. */
#define SYMTAB_BATCH 2048

struct symbol {
	u64 address;
	u32 size;
	u32 name : 31; /* for symtab_name() */
	u32 sent : 1;  /* the caller's; it starts out clear */
};

/* What covers @address, or NULL if that has not been looked up. */
struct symbol *symtab_find(u64 address);
/* "name" or "name\tmodule"; empty where the kernel has no function. */
const char *symtab_name(const struct symbol *symbol);

/* Adds @address to the batch. Returns whether that is now full: it must then be resolved. */
bool symtab_want(u64 address);
bool symtab_has_batch(void);
/*
 * Resolves the batch in one pass, and gives each new symbol to @found. Returns 0, -EPERM if the
 * kernel hides its addresses, or the error of reading kallsyms.
 */
int symtab_resolve(void (*found)(struct symbol *symbol));

void symtab_clear_sent(void);
/* Empties the table, and keeps the batch. */
void symtab_forget(void);
