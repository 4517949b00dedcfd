/* SPDX-License-Identifier: MIT */
/*
 * Lists of recent values. A new value goes in at the front, and one that is used again changes
 * places with the value halfway to the front. A rank is therefore short for what is frequent.
 */
#pragma once

#include "core/codec/symbols.h"

#define NO_RANK UINT32_MAX

static HOT_INLINE u16 *list_index(const struct list *list, u64 value)
{
	return &list->index[value * 0x9e3779b97f4a7c15 >> list->index_shift];
}

/* For the encoder. It may miss a value that is there. */
static HOT_INLINE u32 list_find(const struct list *list, u64 value)
{
	u32 at = *list_index(list, value) & list->mask, rank = (list->front - at) & list->mask;

	return rank < list->nr && list->values[at] == value ? rank : NO_RANK;
}

static HOT_INLINE void list_put(struct list *list, u32 at, u64 value)
{
	list->values[at] = value;
	*list_index(list, value) = at;
}

static HOT_INLINE void list_push(struct list *list, u64 value)
{
	list->front = (list->front + 1) & list->mask;
	list->nr += list->nr <= list->mask;
	list_put(list, list->front, value);
}

/* Codes a rank by its length in bits, and returns the value that had it. */
static HOT_INLINE u64 code_rank(struct codec *c, struct list *list, union cdf *cdf, u32 rank)
{
	u32 from, to;
	u64 value;

	rank = code_digits(c, code_symbol_inline(c, cdf, bit_length(rank)), rank);
	if (!bounded(c, rank + 1, list->nr))
		return 0;
	from = (list->front - rank) & list->mask;
	to = (list->front - rank / 2) & list->mask;
	value = list->values[from];
	if (!rank)
		return value;
	list_put(list, from, list->values[to]);
	list_put(list, to, value);
	return value;
}
