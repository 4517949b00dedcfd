// SPDX-License-Identifier: MIT
#include "host/input/tier_order.h"

#include "host/input/assembly.h"
#include "host/symbols/intern.h"

/* Where a block belongs. */
struct key {
	u32 recording, is_logbook, sequence;
};

DEFINE_BYTES_KEY(key, sizeof(struct key))

struct entry {
	struct found found;
	u32 rank;     /* of its recording */
	s32 distance; /* from some block of its stream, as sequence numbers may wrap */
	size_t position;
};

static struct key key_of(const struct block_header *header, u32 sequence)
{
	return (struct key){ header->recording, block_tier(header->flags) == BLOCK_LOGBOOK,
			     sequence };
}

/* Returns what @key has in @table, which is @value if it is new. */
static u32 first_value(GHashTable *table, struct key key, u32 value)
{
	void *known;

	if (g_hash_table_lookup_extended(table, &key, NULL, &known))
		return GPOINTER_TO_UINT(known);
	g_hash_table_insert(table, g_memdup2(&key, sizeof(key)), GUINT_TO_POINTER(value));
	return value;
}

static GHashTable *key_table_new(void)
{
	return g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
}

/* The sizes of the blocks that left a header with a wrong checksum. */
static GHashTable *find_spoilt(const struct log *log)
{
	GHashTable *spoilt = key_table_new();

	for (size_t i = 0; i <= log->blocks->len; i++) {
		const struct junk *junk = i < log->blocks->len ? &log_block(log, i)->before :
								 &log->tail;
		const struct block_header *header = &junk->bad_header;

		if (header->sync && block_tier(header->flags) != BLOCK_RING_STATE)
			first_value(spoilt, key_of(header, header->sequence),
				    min(block_size(header), BLOCK_MAX));
	}
	return spoilt;
}

static u32 spoilt_size(GHashTable *spoilt, const struct block_header *neighbour, s32 distance)
{
	struct key key = key_of(neighbour, neighbour->sequence + distance);

	return GPOINTER_TO_UINT(g_hash_table_lookup(spoilt, &key));
}

static GArray *list_entries(const struct log *log)
{
	GArray *entries = g_array_sized_new(false, false, sizeof(struct entry), log->blocks->len);
	g_autoptr(GHashTable) ranks = key_table_new();
	g_autoptr(GHashTable) origins = key_table_new();

	for (size_t i = 0; i < log->blocks->len; i++) {
		struct entry entry = { *log_block(log, i), .position = i };
		const struct block_header *header = &entry.found.header;

		if (!block_has_records(header))
			continue;
		/* Only a ring counts its recordings. */
		entry.rank = log->ring ? header->recording :
					 first_value(ranks, (struct key){ header->recording }, i);
		entry.distance = (s32)(header->sequence -
				       first_value(origins, key_of(header, 0), header->sequence));
		g_array_append_val(entries, entry);
	}
	return entries;
}

static int by_place(const void *first, const void *second)
{
	const struct entry *a = first, *b = second;
	enum block_tier a_tier = block_tier(a->found.header.flags);
	enum block_tier b_tier = block_tier(b->found.header.flags);

	if (a->rank != b->rank)
		return compare(a->rank, b->rank);
	if ((a_tier == BLOCK_LOGBOOK) != (b_tier == BLOCK_LOGBOOK))
		return a_tier == BLOCK_LOGBOOK ? 1 : -1;
	/* A block of the logbook may also have a copy in the ring's journal, with BLOCK_CUT. */
	return compare(a->distance, b->distance) ?:
		       compare(b_tier, a_tier)	 ?:
						   compare(a->found.header.flags & BLOCK_CUT,
							   b->found.header.flags & BLOCK_CUT);
}

/*
 * A ring with tiers overwrites parts of a stream while older ones stay, so it takes evidence to
 * call a gap damage: a spoilt header, or a hole where the writer would have left none.
 */
static bool is_damage(const struct log *log, GHashTable *spoilt, const struct entry *last,
		      const struct entry *next)
{
	const struct block_header *header = &next->found.header;

	if (spoilt_size(spoilt, header, -1) ||
	    (last && spoilt_size(spoilt, &last->found.header, 1)))
		return true;
	if (!last || header->flags & BLOCK_CUT ||
	    (block_tier(last->found.header.flags) == BLOCK_PINNED &&
	     (header->flags & BLOCK_SEGMENT || block_tier(header->flags) != BLOCK_PINNED)))
		return false;
	if (log->has_pieces && block_tier(header->flags) != BLOCK_PINNED)
		return true;
	return (s64)next->distance - last->distance == 2 ||
	       (next->position == last->position + 1 && next->found.before.size);
}

void log_order_tiers(struct log *log)
{
	g_autoptr(GHashTable) spoilt = find_spoilt(log);
	g_autoptr(GArray) entries = list_entries(log);
	const struct entry *last = NULL;

	g_array_sort(entries, by_place);
	g_array_set_size(log->blocks, 0);
	for (size_t i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);
		struct found found = entry->found;

		if (last && !block_is_same_stream(&last->found.header, &found.header))
			last = NULL;
		if (last && last->distance == entry->distance)
			continue;
		found.follows_overwritten = log->ring && !is_damage(log, spoilt, last, entry);
		found.spoilt_successor = spoilt_size(spoilt, &found.header, 1);
		if (!last || entry->position != last->position + 1)
			found.before =
				(struct junk){ .dirty = spoilt_size(spoilt, &found.header, -1) };
		g_array_append_val(log->blocks, found);
		last = entry;
	}
}
