/* SPDX-License-Identifier: MIT */
/* The hashes of the model, which are part of the format. Their high bits are the good ones. */
#pragma once

#include "core/lib/types.h"

static HOT_INLINE u32 mix(u32 hash, u32 value)
{
	return ((hash << 13 | hash >> 19) ^ value) * HASH_FACTOR;
}

static HOT_INLINE u32 mix64(u32 hash, u64 value)
{
	return mix(mix(hash, value >> 32), value);
}

/* An index below @nr, a power of two. */
static ALWAYS_INLINE u32 pick(u32 hash, u32 nr)
{
	return (u64)hash * nr >> 32;
}

static HOT_INLINE unsigned int bit_length(u64 value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}
