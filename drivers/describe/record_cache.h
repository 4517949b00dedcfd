/* SPDX-License-Identifier: MIT */
/*
 * A cache of side-band records of one type, so that each segment can have those that it needs. A
 * record is found by a key within its span. When the caller's storage is full, the oldest go.
 */
#pragma once

#include "core/recorder/recorder.h"

/* A larger body is not cached. */
#define CACHED_MAX (2 * KIB)

struct record_cache {
	u64 *words; /* room for several records of CACHED_MAX */
	u32 size;   /* in words */
	u32 type;
	enum subject subject;
	u32 used, nr_put, evicted;
};

#define RECORD_CACHE(storage, type, subject) \
	((struct record_cache){ storage, ARRAY_SIZE(storage), type, subject })

/* Holds a record for the keys from @key to below @key + @span, in place of any that had @key. */
void cache_put(struct record_cache *cache, u64 key, u32 span, struct bytes body);
void cache_drop(struct record_cache *cache, u64 key);
/* Emits the record of @key, unless the segment has it or it is empty. False if there is none. */
bool cache_describe(struct record_cache *cache, struct recorder *recorder, u64 key);
