/* SPDX-License-Identifier: MIT */
/*
 * A sorted table of kernel functions, in the caller's storage. A zeroed one is empty, and only its
 * front is touched. It holds CONFIG_KERNEL_SYMBOLS_MAX of them.
 */
#pragma once

#include "core/lib/types.h"

#ifdef CONFIG_KERNEL_SYMBOLS_MAX
#define SYMBOLS_MAX CONFIG_KERNEL_SYMBOLS_MAX
#else
#define SYMBOLS_MAX 1
#endif
#define SYMBOL_NAME_BYTES 32 /* the average is 20 */
#define SYMBOL_HINT_BITS  11

struct symbol {
	u64 address;
	u32 size;
	u32 name : 24;	/* for symbol_name() */
	u32 askers : 8; /* the caller's: see symbol_search.h */
};

struct symbol_table {
	u32 nr, names_used;
	/*
	 * By hash of the address, to spare most searches. They are checked, so they may be stale.
	 */
	u16 hints[1 << SYMBOL_HINT_BITS];
	struct symbol symbols[SYMBOLS_MAX];
	char names[SYMBOLS_MAX * SYMBOL_NAME_BYTES];
};

/* What covers @address, or NULL. It lasts until the table changes. */
struct symbol *symbol_find(struct symbol_table *table, u64 address);

/* "name" or "name\tmodule"; empty where the kernel has no function. */
static inline const char *symbol_name(const struct symbol_table *table, const struct symbol *symbol)
{
	return table->names + symbol->name;
}

static inline void symbol_table_clear(struct symbol_table *table)
{
	table->nr = table->names_used = 0;
}

/* Adds all of @more. If that would not fit, @table is emptied first. */
void symbol_table_merge(struct symbol_table *table, const struct symbol_table *more);

/* The number of items below @address, in a sorted array of items that start with theirs. */
static inline u32 count_below(const void *items, size_t item_size, u32 nr, u64 address)
{
	u32 low = 0;

	while (low < nr) {
		u32 middle = (low + nr) / 2;

		if (*(const u64 *)((const char *)items + middle * item_size) < address)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}
