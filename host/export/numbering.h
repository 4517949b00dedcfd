/* SPDX-License-Identifier: MIT */
/* Numbers pointers, such as interned names, from 1 in the order in which they are first seen. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Sets @number to that of @key in @table, which keeps the pointer. Returns true if it is new. */
static inline bool number_key(GHashTable *table, const void *key, unsigned int *number)
{
	*number = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
	if (*number)
		return false;
	*number = g_hash_table_size(table) + 1;
	return g_hash_table_insert(table, (void *)key, GUINT_TO_POINTER(*number));
}
