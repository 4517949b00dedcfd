// SPDX-License-Identifier: MIT
#include "host/symbols/space.h"

#include <string.h>

#include "host/symbols/keep.h"
#include "host/symbols/symtab.h"

struct space {
	GArray *mappings; /* in order, and apart */
	unsigned int users;
};

static void account(s64 nr_mappings)
{
	keep_account(nr_mappings * (s64)sizeof(struct mapping));
}

struct space *space_share(struct space *space)
{
	if (space)
		space->users++;
	return space;
}

void space_release(struct space *space)
{
	if (!space || --space->users)
		return;
	account(-(s64)space->mappings->len);
	g_array_unref(space->mappings);
	g_free(space);
}

static GArray *own_mappings(struct space **space)
{
	struct space *old = *space;

	if (old && old->users == 1)
		return old->mappings;
	*space = g_new(struct space, 1);
	(*space)->users = 1;
	(*space)->mappings = old ? g_array_copy(old->mappings) :
				   g_array_new(false, false, sizeof(struct mapping));
	account((*space)->mappings->len);
	space_release(old);
	return (*space)->mappings;
}

const struct mapping *space_find(const struct space *space, u64 address)
{
	const struct mapping *mapping = space ? last_at_or_below(space->mappings, address) : NULL;

	return mapping && address < mapping->end ? mapping : NULL;
}

u64 space_last_address(const struct space *space)
{
	const struct mapping *last = space ? last_at_or_below(space->mappings, UINT64_MAX) : NULL;

	return last ? last->end - 1 : 0;
}

static void replace_range(GArray *mappings, const struct mapping *mapping)
{
	const struct mapping *all = (struct mapping *)mappings->data;
	const struct mapping *below = last_at_or_below(mappings, mapping->start);
	unsigned int first = below ? below - all + (below->end <= mapping->start) : 0;
	unsigned int end = first, nr_pieces = 0;
	struct mapping pieces[3];

	while (end < mappings->len && all[end].start < mapping->end)
		end++;

	if (first < end && all[first].start < mapping->start) {
		pieces[nr_pieces] = all[first];
		pieces[nr_pieces++].end = mapping->start;
	}
	if (mapping->image)
		pieces[nr_pieces++] = *mapping;
	if (first < end && all[end - 1].end > mapping->end) {
		pieces[nr_pieces] = all[end - 1];
		pieces[nr_pieces].offset = mapping_offset(&all[end - 1], mapping->end);
		pieces[nr_pieces++].start = mapping->end;
	}

	if (mappings->len - (end - first) + nr_pieces > SPACE_MAPPINGS_MAX)
		return;
	account((s64)nr_pieces - (end - first));
	if (first < end)
		g_array_remove_range(mappings, first, end - first);
	g_array_insert_vals(mappings, first, pieces, nr_pieces);
}

void space_map(struct space **space, const struct mapping *mapping)
{
	const struct mapping *old = space_find(*space, mapping->start);

	/* Every segment of a recording repeats the mappings. */
	if (mapping->start >= mapping->end || (old && !memcmp(old, mapping, sizeof(*old))))
		return;
	replace_range(own_mappings(space), mapping);
}

const struct frame *space_frame(const struct space *space, u64 address)
{
	const struct mapping *mapping = space_find(space, address);

	if (!mapping)
		return image_frame(image_unknown(), address);
	return image_frame(mapping->image, mapping_offset(mapping, address));
}
