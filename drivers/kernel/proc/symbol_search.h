/* SPDX-License-Identifier: MIT */
/*
 * Finds the functions of many kernel addresses in one pass over kallsyms, which is slow and cannot
 * be sought in. The caller owns all storage, and any thread may search.
 */
#pragma once

#include "drivers/kernel/proc/symbol_table.h"

#define ADDRESS_BUCKET_BITS 11

/* A hash set. Each address has the bits of those who asked for it. A zeroed one is empty. */
struct address_set {
	u32 nr;
	u16 buckets[1 << ADDRESS_BUCKET_BITS]; /* these and next count entries from 1 */
	struct wanted_address {
		u64 address;
		u16 next;
		u8 askers;
	} entries[SYMBOLS_MAX];
};

static inline void address_set_clear(struct address_set *set)
{
	set->nr = 0;
	memset(set->buckets, 0, sizeof(set->buckets));
}

/* Returns false if there is no room. */
bool address_set_add(struct address_set *set, u64 address, u8 askers);
/* Takes out the addresses that @found covers, and gives their askers to its symbols. */
void address_set_answer(struct address_set *set, struct symbol_table *found);

struct symbol_search {
	u32 nr;
	struct symbol_query {
		u64 address;
		u64 start; /* the nearest symbol at or below, if it is above the previous address */
		u64 end;   /* the nearest one above */
		u32 name;
		u8 askers;
	} queries[SYMBOLS_MAX];
	u64 first_address; /* of the kernel proper */
	u32 newest_name;
	u32 place; /* how many queries lie below the last symbol */
	struct symbol_table found;
};

/* Moves all of @set into @search. This is quick. */
void symbol_search_prepare(struct symbol_search *search, struct address_set *set);
/*
 * Fills @search->found, so that it covers every address, and each symbol has the askers of all of
 * its addresses. Returns 0, -EPERM if the kernel hides its addresses, or the error of the read.
 */
int symbol_search_run(struct symbol_search *search);
