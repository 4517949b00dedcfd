// SPDX-License-Identifier: MIT
#include "host/session/deferred_chains.h"

#include <string.h>

#include "host/symbols/intern.h"

/* With its share of the table. */
#define COOKIE_COST (sizeof(struct cookie) + 32)

struct addresses {
	u64 nr;
	u64 at[];
};

struct deferred_body {
	u64 cookie;
	u64 nr; /* a struct addresses starts here */
};

/* It is made of a CPU and its count, so no two tasks share one. */
struct cookie {
	u64 value;
	const struct addresses *addresses;
};

static size_t size_of(const struct addresses *addresses)
{
	return (1 + addresses->nr) * sizeof(u64);
}

static guint addresses_hash(const void *key)
{
	return hash_bytes(key, size_of(key));
}

static gboolean addresses_equal(const void *a, const void *b)
{
	return size_of(a) == size_of(b) && !memcmp(a, b, size_of(a));
}

static const struct addresses *intern_addresses(const struct addresses *wanted)
{
	static GHashTable *all;
	struct addresses *kept;

	if (!all)
		all = g_hash_table_new(addresses_hash, addresses_equal);
	kept = g_hash_table_lookup(all, wanted);
	if (!kept) {
		kept = keep(wanted, size_of(wanted));
		g_hash_table_add(all, kept);
	}
	return kept;
}

static void cookie_free(void *cookie)
{
	keep_account(-(s64)COOKIE_COST);
	g_free(cookie);
}

GHashTable *deferred_chains_new(void)
{
	return number_table_new(cookie_free);
}

void deferred_chains_add(GHashTable *chains, const struct record *record)
{
	const struct deferred_body *body = (const void *)record->body.at;
	struct cookie *cookie;

	if (record->body.size < sizeof(*body) ||
	    body->nr > (record->body.size - sizeof(*body)) / sizeof(u64))
		return;
	keep_account(COOKIE_COST);
	cookie = g_new(struct cookie, 1);
	*cookie = (struct cookie){ body->cookie, intern_addresses((const void *)&body->nr) };
	g_hash_table_replace(chains, &cookie->value, cookie);
}

struct words deferred_chain_of(GHashTable *chains, const struct sample *sample)
{
	struct words own = sample->chain;
	const struct cookie *cookie = NULL;

	if (own.nr >= 2 && own.at[own.nr - 2] == PERF_CONTEXT_USER_DEFERRED)
		cookie = g_hash_table_lookup(chains, &own.at[own.nr - 1]);
	return cookie ? (struct words){ cookie->addresses->at, cookie->addresses->nr } :
			(struct words){ 0 };
}
