// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/pipe/loop.h"
#include "drivers/source/perf/keep.h"

struct kept {
	u64 key;
	u32 span;
	u16 nr_words; /* of the body */
	u8 type;
	bool emitted;
	u64 body[];
};

#define HEAD_WORDS (sizeof(struct kept) / sizeof(u64))

#define for_each_kept(kept, keep)                              \
	for (struct kept *kept = (struct kept *)(keep)->words; \
	     (u64 *)(kept) < (keep)->words + (keep)->used; (kept) = next(kept))

static struct kept *next(struct kept *kept)
{
	return (struct kept *)(kept->body + kept->nr_words);
}

static struct kept *find(struct keep *keep, u32 type, u64 key)
{
	for_each_kept(kept, keep)
		if (key - kept->key < kept->span && kept->type == type)
			return kept;
	return NULL;
}

static void take_out(struct keep *keep, struct kept *kept)
{
	const u64 *rest = (u64 *)next(kept), *end = keep->words + keep->used;

	keep->used -= HEAD_WORDS + kept->nr_words;
	memmove(kept, rest, (end - rest) * sizeof(u64));
}

void keep_drop(struct keep *keep, u32 type, u64 key)
{
	struct kept *kept = find(keep, type, key);

	if (kept)
		take_out(keep, kept);
}

void keep_put(struct keep *keep, u32 type, u64 key, u32 span, struct bytes body)
{
	u32 nr_words = body.size > KEPT_MAX ? 0 : body.size / sizeof(u64);
	struct kept *kept;

	keep_drop(keep, type, key);
	for (; keep->used + HEAD_WORDS + nr_words > keep->size; keep->evicted++)
		take_out(keep, (struct kept *)keep->words);
	kept = (struct kept *)(keep->words + keep->used);
	keep->used += HEAD_WORDS + nr_words;
	*kept = (struct kept){ .key = key, .span = span, .nr_words = nr_words, .type = type };
	if (nr_words)
		memcpy(kept->body, body.at, nr_words * sizeof(u64));
}

bool keep_emit(struct keep *keep, u32 type, u64 key)
{
	struct kept *kept = find(keep, type, key);

	if (kept && !kept->emitted && kept->nr_words) {
		kept->emitted = true;
		emit_sideband(type, 0, kept->body, kept->nr_words * sizeof(u64));
	}
	return kept;
}

void keep_begin_segment(struct keep *keep)
{
	for_each_kept(kept, keep)
		kept->emitted = false;
}
