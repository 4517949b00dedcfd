// SPDX-License-Identifier: MIT
#include "host/symbols/function_table.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "host/symbols/frame.h"
#include "host/symbols/intern.h"
#include "host/symbols/settings.h"

GArray *symtab_new(void)
{
	return g_array_new(false, false, sizeof(struct symbol));
}

int by_start(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

/* Among aliases the public name comes first: "malloc", and not "__libc_malloc". */
static int by_start_then_merit(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	return by_start(a, b)						   ?:
		       compare(a->open_ended, b->open_ended)		   ?:
		       compare(b->binding, a->binding)			   ?:
		       compare(strspn(a->name, "_"), strspn(b->name, "_")) ?:
		       compare(strlen(b->name), strlen(a->name));
}

void symtab_finish(GArray *symbols)
{
	struct symbol *all = (struct symbol *)symbols->data;
	unsigned int kept = 0;

	g_array_sort(symbols, by_start_then_merit);
	for (unsigned int i = 0; i < symbols->len; i++) {
		const struct symbol *before = kept ? &all[kept - 1] : NULL;
		bool is_alias = before && before->start == all[i].start;
		bool is_label = before && all[i].open_ended && !before->open_ended &&
				all[i].start < before->end;

		if (!is_alias && !is_label)
			all[kept++] = all[i];
	}
	g_array_set_size(symbols, kept);
}

void *last_at_or_below(const GArray *array, u64 address)
{
	size_t size = g_array_get_element_size((GArray *)array);
	size_t low = 0, high = array->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (*(const u64 *)(array->data + middle * size) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? array->data + (low - 1) * size : NULL;
}

const struct symbol *symtab_at(const GArray *symbols, u64 address)
{
	const struct symbol *symbol = symbols ? last_at_or_below(symbols, address) : NULL;

	return symbol && address < symbol->end ? symbol : NULL;
}

const char *function_name(const char *name)
{
	char *demangled = symbol_settings.no_demangle ? NULL : cplus_demangle(name, DMGL_AUTO);

	name = printable(demangled ?: name, SIZE_MAX);
	free(demangled);
	return name;
}
