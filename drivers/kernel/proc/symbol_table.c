// SPDX-License-Identifier: MIT
#include "drivers/kernel/proc/symbol_table.h"

static bool covers(const struct symbol_table *table, u32 index, u64 address)
{
	return index < table->nr &&
	       address - table->symbols[index].address < table->symbols[index].size;
}

struct symbol *symbol_find(struct symbol_table *table, u64 address)
{
	u16 *hint = &table->hints[hash_32(address, SYMBOL_HINT_BITS)];

	if (!covers(table, *hint, address))
		*hint = count_below(table->symbols, sizeof(struct symbol), table->nr, address + 1) -
			1;
	return covers(table, *hint, address) ? &table->symbols[*hint] : NULL;
}

void symbol_table_merge(struct symbol_table *table, const struct symbol_table *more)
{
	struct symbol *symbols = table->symbols;
	u32 old, new = more->nr;

	if (table->nr + new > SYMBOLS_MAX ||
	    table->names_used + more->names_used >= sizeof(table->names))
		symbol_table_clear(table);
	/* Names lie from offset 1 on, and the NUL that ends those before them is an empty name. */
	memcpy(table->names + table->names_used + 1, more->names + 1, more->names_used);
	old = table->nr;
	table->nr += new;
	while (new) {
		struct symbol *to = &symbols[old + new - 1];

		if (old && symbols[old - 1].address > more->symbols[new - 1].address) {
			*to = symbols[--old];
		} else {
			*to = more->symbols[--new];
			to->name += table->names_used;
		}
	}
	table->names_used += more->names_used;
}
