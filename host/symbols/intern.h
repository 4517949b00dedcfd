/* SPDX-License-Identifier: MIT */
/*
 * Memory that lasts until the program ends, and the hashing by which things are kept only once.
 * All that a recording can make the host remember is counted here against one limit.
 */
#pragma once

#include <glib.h>

#include "core/lib/types.h"

#define KEEP_MAX (2048ull * MIB)

/* A copy of @bytes, aligned to 8. Past KEEP_MAX the program ends with a message. */
void *keep(const void *bytes, size_t size);
/* Counts memory from elsewhere against the same limit; a negative @size gives it back. */
void keep_account(s64 size);

/* Seeded for each run, so that no file can be made to collide. */
guint hash_bytes(const void *bytes, size_t size);

/* A table whose keys point at a u64. */
GHashTable *number_table_new(GDestroyNotify free_value);

/* Defines NAME_hash and NAME_equal for keys that are equal if their first @size bytes are. */
#define DEFINE_BYTES_KEY(name, size)                               \
	static guint name##_hash(const void *key)                  \
	{                                                          \
		return hash_bytes(key, size);                      \
	}                                                          \
	static gboolean name##_equal(const void *a, const void *b) \
	{                                                          \
		return !memcmp(a, b, size);                        \
	}

/* For qsort() and its kin: -1, 0 or 1. */
#define compare(a, b) (((a) > (b)) - ((a) < (b)))

/* For sorting with the larger first. */
static inline int descending(u64 a, u64 b)
{
	return (a < b) - (a > b);
}
