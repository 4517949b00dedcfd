// SPDX-License-Identifier: MIT
#include "core/span/span_digest.h"

#include "core/lib/scan.h"

/* The picks of an entry. The last that it has stands for all that are not picked. */
enum {
	MOST,
	LEAST,
	OTHER, /* of a counter, the latest */
};

static bool is_rarer(const struct digest_entry *a, const struct digest_entry *b)
{
	return a->count < b->count || (a->count == b->count && a->since < b->since);
}

static struct digest_entry *entry_of(struct span_digest *digest, const char *name, bool is_counter,
				     u64 time)
{
	struct digest_entry *rarest = digest->entries;

	for (struct digest_entry *entry = rarest; entry < digest->entries + DIGEST_NAMES; entry++) {
		if (entry->count && entry->is_counter == is_counter && !strcmp(entry->name, name))
			return entry;
		if (is_rarer(entry, rarest))
			rarest = entry;
	}
	digest->pushed_out += rarest->count;
	*rarest = (struct digest_entry){ 0, is_counter, time };
	memcpy(rarest->name, name, sizeof(rarest->name));
	return rarest;
}

/* True one time in @times. */
static bool is_drawn(struct span_digest *digest, u32 times)
{
	digest->random = digest->random * 1664525 + 1013904223;
	return !((u64)digest->random * times >> 32);
}

static void add_span(void *context, struct open_span *span, u64 end, bool is_whole)
{
	struct span_digest *digest = context;
	struct digest_pick pick = {
		(s64)(end - span->start), end, span->pid, span->tid, 0, span->depth
	};
	struct digest_entry *entry;

	if (!is_whole)
		return;
	entry = entry_of(digest, span->name, false, end);
	pick.serial = ++entry->count;
	if (entry->count == 1 || pick.size > entry->picks[MOST].size) {
		struct digest_pick beaten = entry->picks[MOST];

		entry->picks[MOST] = pick;
		pick = beaten;
	}
	if (is_drawn(digest, entry->count - 1))
		entry->picks[OTHER] = pick;
}

static void add_value(struct span_digest *digest, const struct span_line *line, u64 time)
{
	struct digest_entry *entry = entry_of(digest, line->name, true, time);
	struct digest_pick pick = { 0, time, line->pid, line->tid, ++entry->count };
	const char *value = line->value;

	if (!scan_thousandths(&value, &pick.size))
		pick.size = *value == '-' ? -INT64_MAX : INT64_MAX;
	if (entry->count == 1 || pick.size > entry->picks[MOST].size)
		entry->picks[MOST] = pick;
	if (entry->count == 1 || pick.size < entry->picks[LEAST].size)
		entry->picks[LEAST] = pick;
	entry->picks[OTHER] = pick;
}

bool span_digest_observe(struct span_digest *digest, const struct record *record)
{
	struct span_line line;

	open_spans_observe(&digest->open, record, add_span, digest);
	digest->pushed_out += digest->open.pushed_out;
	digest->open.pushed_out = 0;
	if (!span_line_read(record, &line))
		return record->type == NOTE_APP_GONE;
	if (line.kind == SPAN_LINE_COUNTER)
		add_value(digest, &line, record->sample.time);
	return true;
}

static bool is_picked_again(const struct digest_entry *entry, unsigned int index)
{
	for (unsigned int later = index + 1; later < DIGEST_PICKS; later++)
		if (entry->picks[later].serial == entry->picks[index].serial)
			return true;
	return false;
}

bool span_digest_take(struct span_digest *digest, u64 now, kept_span_fn *put, void *context)
{
	struct digest_entry *oldest = NULL;

	for (struct digest_entry *entry = digest->entries; entry < digest->entries + DIGEST_NAMES;
	     entry++)
		if (entry->count && (!oldest || entry->since < oldest->since))
			oldest = entry;
	for (unsigned int i = 0; oldest && i < DIGEST_PICKS; i++) {
		const struct digest_pick *pick = &oldest->picks[i];
		struct kept_span kept = { pick->pid, pick->tid, pick->depth, oldest->is_counter };
		u64 weight = i == OTHER ? oldest->count : 1;
		u64 ago = now / NSEC_PER_MSEC - min(pick->time, now) / NSEC_PER_MSEC;
		struct note_storage storage;
		struct record note;

		if (!pick->serial || is_picked_again(oldest, i))
			continue;
		oldest->count -= weight;
		memcpy(kept.name, oldest->name, sizeof(kept.name));
		note_build(&note, &storage, NOTE_KEPT_SPAN, now, pick->size,
			   weight << 32 | min(ago, UINT32_MAX), &kept,
			   offsetof(struct kept_span, name) + strlen(kept.name));
		put(context, &note, &kept);
	}
	return oldest;
}
