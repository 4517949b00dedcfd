// SPDX-License-Identifier: MIT
#include "drivers/describe/record_cache.h"

#include "core/recorder/emit.h"

struct cached {
	u64 key;
	u32 span;
	u32 serial : 23;
	u32 nr_words : 9; /* of the body */
	u64 body[];
};

#define HEAD_WORDS (sizeof(struct cached) / sizeof(u64))

#define for_each_cached(cached, cache)                                \
	for (struct cached *cached = (struct cached *)(cache)->words; \
	     (u64 *)(cached) < (cache)->words + (cache)->used; (cached) = next(cached))

static struct cached *next(struct cached *cached)
{
	return (struct cached *)(cached->body + cached->nr_words);
}

static struct cached *find(struct record_cache *cache, u64 key)
{
	for_each_cached(cached, cache)
		if (key - cached->key < cached->span)
			return cached;
	return NULL;
}

static void take_out(struct record_cache *cache, struct cached *cached)
{
	const u64 *rest = (u64 *)next(cached), *end = cache->words + cache->used;

	cache->used -= HEAD_WORDS + cached->nr_words;
	memmove(cached, rest, (end - rest) * sizeof(u64));
}

void cache_drop(struct record_cache *cache, u64 key)
{
	struct cached *cached = find(cache, key);

	if (cached)
		take_out(cache, cached);
}

void cache_put(struct record_cache *cache, u64 key, u32 span, struct bytes body)
{
	u32 nr_words = body.size > CACHED_MAX ? 0 : body.size / sizeof(u64);
	struct cached *cached;

	cache_drop(cache, key);
	for (; cache->used + HEAD_WORDS + nr_words > cache->size; cache->evicted++)
		take_out(cache, (struct cached *)cache->words);
	cached = (struct cached *)(cache->words + cache->used);
	cache->used += HEAD_WORDS + nr_words;
	*cached = (struct cached){ key, span, cache->nr_put++, nr_words };
	if (nr_words)
		memcpy(cached->body, body.at, nr_words * sizeof(u64));
}

bool cache_describe(struct record_cache *cache, struct recorder *recorder, u64 key)
{
	struct cached *cached = find(cache, key);

	if (cached && cached->nr_words &&
	    described_add(&recorder->described, cache->subject, cached->serial))
		emit_sideband(recorder, cache->type, 0, cached->body,
			      cached->nr_words * sizeof(u64));
	return cached;
}
