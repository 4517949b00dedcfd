/* SPDX-License-Identifier: MIT */
/*
 * Reads fields off untrusted bytes of any alignment. Past the end every read gives zero or an
 * empty result and sets @overrun, so a parser checks once per entry and not once per field.
 */
#pragma once

#include <string.h>

#include "core/lib/byte_order.h"

struct cursor {
	const u8 *at;
	size_t left;
	bool is_big; /* the order of its numbers */
	bool overrun;
};

/* Splits off the next @size bytes. */
static inline struct cursor take(struct cursor *cursor, u64 size)
{
	struct cursor part = { cursor->at, size, cursor->is_big };

	if (cursor->overrun || size > cursor->left) {
		cursor->overrun = true;
		cursor->left = 0;
		return (struct cursor){ (const u8 *)"", 0, .overrun = true };
	}
	cursor->at += size;
	cursor->left -= size;
	return part;
}

static inline u64 take_number(struct cursor *cursor, size_t size)
{
	struct cursor part = take(cursor, size);

	return load_ordered(part.at, part.left, part.is_big);
}

static inline u32 take_u32(struct cursor *cursor)
{
	return take_number(cursor, sizeof(u32));
}

static inline u64 take_u64(struct cursor *cursor)
{
	return take_number(cursor, sizeof(u64));
}

/* A string that ends with its NUL. */
static inline const char *take_string(struct cursor *cursor)
{
	return (const char *)take(cursor, strnlen((const char *)cursor->at, cursor->left) + 1).at;
}

/* A string as perf's feature sections have it: a length, then NUL-padded text. */
static inline const char *take_padded_string(struct cursor *cursor)
{
	struct cursor text = take(cursor, take_u32(cursor));

	return take_string(&text);
}
