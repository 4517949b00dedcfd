// SPDX-License-Identifier: MIT
#include "host/symbols/intern.h"

#include <stdlib.h>
#include <string.h>

#include "core/lib/message.h"

#define ARENA_SIZE (256 * KIB)
/* What an entry costs in a GHashTable, which nearly all that is kept also has. */
#define TABLE_ENTRY_SIZE 32
#define GOLDEN_RATIO	 0x9e3779b97f4a7c15ull

void keep_account(s64 size)
{
	static u64 used;

	used += size;
	if (used <= KEEP_MAX)
		return;
	fail(ENOMEM,
	     "the distinct names, mappings and stacks need more than %llu MiB\n"
	     "narrow the view with --time, --pid or --event",
	     KEEP_MAX / MIB);
	exit(1);
}

void *keep(const void *bytes, size_t size)
{
	static GSList *arenas;
	static char *next;
	static size_t left;
	size_t room = ALIGN_UP(size, sizeof(u64));

	keep_account((s64)room + TABLE_ENTRY_SIZE);
	if (room > left || !next) {
		left = max(room, ARENA_SIZE);
		next = g_malloc(left);
		arenas = g_slist_prepend(arenas, next);
	}
	next += room;
	left -= room;
	return memcpy(next - room, bytes, size);
}

static u64 seed;

__attribute__((constructor)) static void choose_seed(void)
{
	seed = (u64)g_get_monotonic_time() * GOLDEN_RATIO ^ (uintptr_t)&seed;
}

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO;
	return hash ^ hash >> 29;
}

guint hash_bytes(const void *bytes, size_t size)
{
	const u8 *at = bytes;
	u64 hash = seed, word;

	for (; size >= sizeof(word); size -= sizeof(word), at += sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | *at++;
	return mix(hash, word) >> 32;
}

DEFINE_BYTES_KEY(number, sizeof(u64))

GHashTable *number_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(number_hash, number_equal, NULL, free_value);
}
