// SPDX-License-Identifier: MIT
#include "host/input/pieces.h"

#include <string.h>

#include "host/input/assembly.h"
#include "host/symbols/intern.h"

struct stream_mark {
	struct block_mark mark;
	u32 is_logbook;
};

DEFINE_BYTES_KEY(mark, sizeof(struct stream_mark))
DEFINE_BYTES_KEY(cursor, sizeof(struct send_cursor))

struct span {
	struct position first, last; /* zeros if there is no block */
};

struct piece {
	u32 same_as; /* an earlier piece of its ring, or itself */
	u32 series[2];
	/* In the first piece of a ring, these are of all its pieces. */
	struct span tiers[NR_CURSOR_TIERS];
	u32 renumbered_by;
};

bool piece_head_read(const struct found *found, struct piece_head *head)
{
	const struct block_header *header = &found->header;

	if (block_tier(header->flags) != BLOCK_RING_STATE || header->size != sizeof(*head) ||
	    (header->sequence != RING_COPY && header->sequence != RING_COPY_GOES_ON))
		return false;
	piece_head_swap(memcpy(head, found->payload, sizeof(*head)));
	return true;
}

static bool starts_piece(const struct found *found, struct piece_head *head)
{
	return found->header.sequence == RING_COPY && piece_head_read(found, head);
}

static struct piece *ring_of(struct piece *pieces, u32 index)
{
	while (pieces[index].same_as != index)
		index = pieces[index].same_as = pieces[pieces[index].same_as].same_as;
	return &pieces[index];
}

static void unite(struct piece *a, struct piece *b)
{
	a->same_as = b->same_as = min(a->same_as, b->same_as);
}

/* The latest piece is of the same ring as any other that holds or follows this block. */
static void link_by(GArray *list, GHashTable *owners, struct block_mark mark, enum cursor_tier tier)
{
	struct stream_mark key = { mark, tier == CURSOR_LOGBOOK };
	struct piece *pieces = (void *)list->data;
	u32 owner = GPOINTER_TO_UINT(g_hash_table_lookup(owners, &key));

	if (owner)
		unite(ring_of(pieces, owner - 1), ring_of(pieces, list->len - 1));
	else if (mark.position.recording)
		g_hash_table_insert(owners, g_memdup2(&key, sizeof(key)),
				    GUINT_TO_POINTER(list->len));
}

/* What lies ahead of the first head, such as a whole copy of the ring, is a piece too. */
static GArray *find_pieces(struct log *log)
{
	g_autoptr(GHashTable) owners = g_hash_table_new_full(mark_hash, mark_equal, g_free, NULL);
	GArray *list = g_array_new(false, true, sizeof(struct piece));

	g_array_set_size(list, 1);
	for (size_t i = 0; i < log->blocks->len; i++) {
		struct found *found = log_block(log, i);
		struct piece_head head;

		if (starts_piece(found, &head)) {
			struct piece piece = { list->len,
					       { head.from.series[0], head.from.series[1] } };

			g_array_append_val(list, piece);
			for (enum cursor_tier tier = 0; tier < NR_CURSOR_TIERS; tier++)
				link_by(list, owners, head.from.last[tier], tier);
			/* The transfer before was cut, which is no damage. */
			found->before = (struct junk){};
		} else if (block_has_records(&found->header)) {
			link_by(list, owners, block_mark(&found->header, found->payload),
				cursor_tier_of(found->header.flags));
		}
	}
	return list;
}

static void widen(struct span *span, struct position position)
{
	if (!span->first.recording || position_is_before(position, span->first))
		span->first = position;
	if (position_is_before(span->last, position))
		span->last = position;
}

/* With nothing in common, it is still the same ring if that has only wrapped in between. */
static bool goes_on_from(const struct piece *later, const struct piece *ring)
{
	for (enum cursor_tier tier = 0; tier < NR_CURSOR_TIERS; tier++)
		if (later->tiers[tier].first.recording &&
		    !position_is_before(ring->tiers[tier].last, later->tiers[tier].first))
			return false;
	return !memcmp(later->series, ring->series, sizeof(ring->series));
}

static void number_rings(GArray *list)
{
	struct piece *pieces = (void *)list->data, ring = {};
	u32 highest = 0;

	for (u32 i = 0; i < list->len; i++) {
		struct piece *piece = &pieces[i];

		if (piece->same_as != i)
			continue;
		if (!goes_on_from(piece, &ring))
			ring = (struct piece){ .series = { piece->series[0], piece->series[1] },
					       .renumbered_by = highest };
		piece->renumbered_by = ring.renumbered_by;
		for (enum cursor_tier tier = 0; tier < NR_CURSOR_TIERS; tier++) {
			struct position last = piece->tiers[tier].last;

			widen(&ring.tiers[tier], last);
			highest = max(highest, ring.renumbered_by + last.recording);
		}
	}
}

bool log_join_pieces(struct log *log)
{
	g_autoptr(GArray) list = NULL;
	g_autofree struct piece **rings = NULL;
	struct piece_head head;
	size_t i = 0;

	while (i < log->blocks->len && !starts_piece(log_block(log, i), &head))
		i++;
	if (i == log->blocks->len)
		return false;
	list = find_pieces(log);
	rings = g_new0(struct piece *, log->blocks->len);
	for (u32 piece = i = 0; i < log->blocks->len; i++) {
		const struct block_header *header = &log_block(log, i)->header;

		piece += starts_piece(log_block(log, i), &head);
		if (!block_has_records(header))
			continue;
		rings[i] = ring_of((void *)list->data, piece);
		widen(&rings[i]->tiers[cursor_tier_of(header->flags)], block_position(header));
	}
	number_rings(list);
	for (i = 0; i < log->blocks->len; i++)
		if (rings[i])
			log_block(log, i)->header.recording += rings[i]->renumbered_by;
	return true;
}

/* A head counts if the blocks before it have led to its cursor, or if it is the very first. */
bool log_find_cursor(const struct log *log, struct send_cursor *cursor)
{
	g_autoptr(GHashTable)
		reached = g_hash_table_new_full(cursor_hash, cursor_equal, g_free, NULL);
	struct piece_head head = {};
	bool is_unbroken = false;

	for (size_t i = 0; i < log->blocks->len; i++) {
		const struct found *found = log_block(log, i);

		if (piece_head_read(found, &head)) {
			is_unbroken = g_hash_table_contains(reached, &head.from) ||
				      cursor_is_at_start(&head.from) ||
				      (found->header.sequence == RING_COPY &&
				       !g_hash_table_size(reached));
		} else {
			is_unbroken &= block_has_records(&found->header) &&
				       cursor_tier_of(found->header.flags) == head.tier &&
				       position_equals(block_position(&found->header), head.first);
			if (is_unbroken)
				cursor_pass(&head.from, &found->header, found->payload, head.slot);
			head.first.sequence++;
		}
		if (!is_unbroken)
			continue;
		*cursor = head.from;
		g_hash_table_add(reached, g_memdup2(cursor, sizeof(*cursor)));
	}
	return g_hash_table_size(reached);
}
