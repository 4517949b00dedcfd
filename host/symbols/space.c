// SPDX-License-Identifier: MIT
#include "host/symbols/space.h"

#include <string.h>

#include "host/symbols/intern.h"

/*
 * A node of a treap: a search tree by start, and a heap by a hash of it, which keeps it balanced.
 * Mappings do not overlap. A node that has several users is copied before it is changed.
 */
struct space {
	struct mapping mapping;
	struct space *lower, *higher;
	unsigned int priority, users;
};

static struct space *new_node(const struct mapping *mapping)
{
	struct space *node = g_new(struct space, 1);

	keep_account(sizeof(*node));
	*node = (struct space){
		.mapping = *mapping,
		.priority = hash_bytes(&mapping->start, sizeof(mapping->start)),
		.users = 1,
	};
	return node;
}

struct space *space_share(struct space *space)
{
	if (space)
		space->users++;
	return space;
}

/* Unused lower nodes are rotated up, so that the walk needs no stack. */
void space_release(struct space *space)
{
	while (space && !--space->users) {
		struct space *lower = space->lower, *higher = space->higher;

		if (lower && lower->users == 1) {
			space->lower = lower->higher;
			space->users = 1;
			lower->higher = space;
			space = lower;
			continue;
		}
		if (lower)
			lower->users--;
		keep_account(-(s64)sizeof(*space));
		g_free(space);
		space = higher;
	}
}

/* Trades a reference to @node for one to a node that may be changed. */
static struct space *unshare_node(struct space *node)
{
	struct space *copy;

	if (node->users == 1)
		return node;
	node->users--;
	copy = new_node(&node->mapping);
	copy->lower = space_share(node->lower);
	copy->higher = space_share(node->higher);
	return copy;
}

/* Divides @tree into the mappings that start below @address, and the rest. */
static void split(struct space *tree, u64 address, struct space **below, struct space **rest)
{
	while (tree) {
		tree = unshare_node(tree);
		if (tree->mapping.start < address) {
			*below = tree;
			below = &tree->higher;
			tree = tree->higher;
		} else {
			*rest = tree;
			rest = &tree->lower;
			tree = tree->lower;
		}
	}
	*below = *rest = NULL;
}

/* All of @low lies below all of @high. */
static struct space *join(struct space *low, struct space *high)
{
	struct space *root, **link = &root;

	while (low && high) {
		if (low->priority > high->priority) {
			*link = low = unshare_node(low);
			link = &low->higher;
			low = low->higher;
		} else {
			*link = high = unshare_node(high);
			link = &high->lower;
			high = high->lower;
		}
	}
	*link = low ?: high;
	return root;
}

static const struct mapping *last_starting_by(const struct space *space, u64 address)
{
	const struct mapping *last = NULL;

	while (space) {
		if (space->mapping.start <= address) {
			last = &space->mapping;
			space = space->higher;
		} else {
			space = space->lower;
		}
	}
	return last;
}

const struct mapping *space_find(const struct space *space, u64 address)
{
	const struct mapping *mapping = last_starting_by(space, address);

	return mapping && address < mapping->end ? mapping : NULL;
}

const struct mapping *space_find_within(const struct space *space, u64 start, u64 end)
{
	const struct mapping *mapping = start < end ? last_starting_by(space, end - 1) : NULL;

	return mapping && start < mapping->end ? mapping : NULL;
}

u64 space_last_address(const struct space *space)
{
	const struct mapping *last = last_starting_by(space, UINT64_MAX);

	return last ? last->end - 1 : 0;
}

static void replace_range(struct space **space, const struct mapping *mapping)
{
	const struct mapping *first = space_find(*space, mapping->start);
	const struct mapping *last = space_find(*space, mapping->end - 1);
	u64 start = first ? first->start : mapping->start;
	struct space *pieces = NULL, *below, *covered, *above;
	struct mapping piece;

	if (start < mapping->start) {
		piece = *first;
		piece.end = mapping->start;
		pieces = new_node(&piece);
	}
	if (mapping->image)
		pieces = join(pieces, new_node(mapping));
	if (last && last->end > mapping->end) {
		piece = *last;
		piece.start = mapping->end;
		piece.offset = mapping_offset(last, mapping->end);
		pieces = join(pieces, new_node(&piece));
	}

	split(*space, start, &below, &above);
	split(above, mapping->end, &covered, &above);
	space_release(covered);
	*space = join(join(below, pieces), above);
}

void space_map(struct space **space, const struct mapping *mapping)
{
	const struct mapping *old = space_find(*space, mapping->start);

	/* Every segment of a recording repeats the mappings. */
	if (mapping->start >= mapping->end || (old && !memcmp(old, mapping, sizeof(*old))))
		return;
	replace_range(space, mapping);
}

const struct frame *space_frame(const struct space *space, u64 address)
{
	const struct mapping *mapping = space_find(space, address);

	if (!mapping)
		return image_frame(image_unknown(), address);
	return image_frame(mapping->image, mapping_offset(mapping, address));
}
