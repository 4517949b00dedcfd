/* SPDX-License-Identifier: MIT */
/*
 * A keep: side-band records that are held so that each segment can have those that it needs. A
 * record is found by a key within its span. When the caller's storage is full, the oldest go.
 */
#pragma once

#include "core/record/record.h"

/* A larger body is not kept. */
#define KEPT_MAX (2 * KIB)

struct keep {
	u64 *words;	/* room for several records of KEPT_MAX */
	u32 size, used; /* in words */
	u32 evicted;
};

#define KEEP_IN(storage)                                        \
	{                                                       \
		.words = (storage), .size = ARRAY_SIZE(storage) \
	}

/* Holds a record for the keys from @key to below @key + @span, in place of any that had @key. */
void keep_put(struct keep *keep, u32 type, u64 key, u32 span, struct bytes body);
void keep_drop(struct keep *keep, u32 type, u64 key);
/* Emits the record of @key, unless this segment has it or it has no body. False if there is none.
 */
bool keep_emit(struct keep *keep, u32 type, u64 key);
/* Forgets which records have been emitted. */
void keep_begin_segment(struct keep *keep);
