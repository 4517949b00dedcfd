/* SPDX-License-Identifier: MIT */
/* Sums by pointer, to find the largest. */
#pragma once

#include <glib.h>

#include "core/lib/types.h"

struct tally {
	u64 sum;
	guint rank; /* in order of appearance, to break ties alike in every run */
};

static inline GHashTable *tally_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* Nothing is added for a NULL @key. */
static inline void tally_add(GHashTable *sums, const void *key, u64 amount)
{
	struct tally *tally = g_hash_table_lookup(sums, key);

	if (!key || !amount)
		return;
	if (!tally) {
		tally = g_new0(struct tally, 1);
		tally->rank = g_hash_table_size(sums);
		g_hash_table_insert(sums, (void *)key, tally);
	}
	tally->sum += amount;
}

/* The key with the largest sum, or NULL. */
static inline const void *tally_top(GHashTable *sums, u64 *sum)
{
	struct tally best = { 0 }, *tally;
	void *key, *top = NULL;
	GHashTableIter each;

	g_hash_table_iter_init(&each, sums);
	while (g_hash_table_iter_next(&each, &key, (void **)&tally)) {
		if (tally->sum > best.sum || (tally->sum == best.sum && tally->rank < best.rank)) {
			best = *tally;
			top = key;
		}
	}
	*sum = best.sum;
	return top;
}
