/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "host/input/assembly.h"
#include "host/input/pieces.h"
#include "host/input/tier_order.h"

/* When a ring wraps, less than this is left unused at its end, unless it is on flash. */
#define UNUSED_END_MAX (2 * BLOCK_MAX)

static int by_offset(const void *a, const void *b)
{
	const struct found *first = a, *second = b;

	return (first->offset > second->offset) - (first->offset < second->offset);
}

static bool is_label(const struct found *found)
{
	return !block_has_records(&found->header);
}

static struct junk join(struct junk first, const struct junk *second)
{
	if (!first.size)
		return *second;
	if (!first.dirty)
		first.leading_blanks += second->leading_blanks;
	first.size += second->size;
	first.dirty += second->dirty;
	first.claimed += second->claimed;
	first.binary |= second->binary;
	return first;
}

static size_t find_newest(const struct log *log)
{
	size_t newest = 0;

	for (size_t i = 1; i < log->blocks->len; i++)
		if (!block_is_newer(&log_block(log, newest)->header, &log_block(log, i)->header))
			newest = i;
	return newest;
}

static bool has_wrapped(const struct log *log, size_t newest, const struct scan_summary *summary)
{
	if (is_label(log_block(log, 0)))
		return false;
	/* Else the label is damaged, if there is an end that was never used. */
	return newest + 1 < log->blocks->len || summary->tail.erased ||
	       summary->last_byte == 0xff ||
	       summary->tail.size - summary->tail.dirty <= UNUSED_END_MAX;
}

/* Makes the block after the newest the first. */
static void rotate(struct log *log, size_t newest)
{
	guint moved = newest + 1;
	struct found *head;

	if (moved == log->blocks->len)
		return;
	log_block(log, 0)->before = join(log->tail, &log_block(log, 0)->before);
	log->tail = log_block(log, moved)->before;
	head = g_memdup2(log->blocks->data, moved * sizeof(*head));
	g_array_remove_range(log->blocks, 0, moved);
	g_array_append_vals(log->blocks, head, moved);
	g_free(head);
}

/*
 * In a ring, a block that is out of order is left from an earlier lap, where a power cut kept a
 * write from landing; or it was written twice, after an error.
 */
static bool is_stale(const struct log *log, const struct found *found, const struct found *last)
{
	if (is_label(found))
		return true;
	if (!last)
		return false;
	if (log->ring)
		return !block_is_newer(&found->header, &last->header);
	return found->header.sequence &&
	       !memcmp(&found->header, &last->header, sizeof(last->header));
}

static void remove_stale(struct log *log)
{
	struct junk passed = {};
	guint kept = 0;

	for (size_t i = 0; i < log->blocks->len; i++) {
		struct found found = *log_block(log, i);

		passed = join(passed, &found.before);
		if (is_stale(log, &found, kept ? log_block(log, kept - 1) : NULL))
			continue;
		found.before = passed;
		passed = (struct junk){};
		*log_block(log, kept++) = found;
	}
	log->tail = join(passed, &log->tail);
	g_array_set_size(log->blocks, kept);
}

void log_sort_by_offset(struct log *log)
{
	g_array_sort(log->blocks, by_offset);
}

void log_order(struct log *log, const struct scan_summary *summary)
{
	log_sort_by_offset(log);
	log->tail = summary->tail;
	log->ring = log->blocks->len;
	for (size_t i = 0; i < log->blocks->len; i++) {
		u8 flags = log_block(log, i)->header.flags;

		log->ring &= flags & BLOCK_RING || block_tier(flags) == BLOCK_RING_STATE;
		log->has_tiers |= block_tier(flags) != BLOCK_DETAIL;
	}
	if (log->has_tiers) {
		log->has_pieces = log_join_pieces(log);
		log_order_tiers(log);
		return;
	}
	if (log->ring) {
		size_t newest = find_newest(log);

		log->wrapped = has_wrapped(log, newest, summary);
		rotate(log, newest);
	}
	remove_stale(log);
}
