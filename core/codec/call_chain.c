// SPDX-License-Identifier: MIT
/*
 * Call chains, from the root inwards, since a caller has few callees.
 *
 * A chain is a row of sections: a marker, the address that was interrupted (the leaf), and its
 * callers. A leaf is far harder to predict than a return address, so the marker is coded before
 * it, as if the last caller had called the marker.
 *
 * The callers and markers so far form a tree. A section is the deepest node on its path, which
 * stands for any number of frames, then the entries that the tree lacks, then the leaf.
 */
#include "core/codec/parts.h"
#include "core/codec/value.h"

#define CHAIN_MAX (RECORD_MAX / sizeof(u64))

static HOT_INLINE bool is_marker(u64 entry)
{
	return entry >= PERF_CONTEXT_MAX;
}

static HOT_INLINE u32 count_sections(const struct words *chain)
{
	const u64 *at = chain->at;
	u32 nr = 0;

	if (!chain->nr || !is_marker(at[0]))
		return 0;
	for (const u64 *end = at + chain->nr; at < end; at++) {
		if (!is_marker(*at))
			continue;
		if (++at == end || is_marker(*at))
			return 0;
		nr++;
	}
	return nr;
}

u32 code_nr_sections(struct codec *c, const struct words *chain, bool in_kernel)
{
	u16 *last = &c->thread->sections[in_kernel];
	u32 usual = 1 + in_kernel;

	*last = code_steady(c, NUM_RARE, *last ^ usual, count_sections(chain)) ^ usual;
	return *last ^ usual;
}

/* The entry that follows those from @at to the chain's end. */
static HOT_INLINE u64 next_entry(const u64 *at)
{
	return is_marker(at[-2]) ? at[-2] : at[-1];
}

/* The encoder's. It holds the child of @parent with @entry, or any other number. */
static HOT_INLINE u16 *child_of(struct codec *c, u32 parent, u64 entry)
{
	return &c->node_index[((u32)entry + (parent << 16)) * HASH_FACTOR >> (31 - c->bits)];
}

static HOT_INLINE bool tree_is_full(const struct codec *c)
{
	return (c->model.nr_nodes + 1) >> c->bits;
}

static HOT_INLINE u32 add_node(struct codec *c, u32 parent, u64 entry)
{
	u32 id = c->model.nr_nodes + 1;

	if (tree_is_full(c))
		return 0;
	c->node_entries[id] = entry;
	c->node_parents[id] = parent;
	return c->model.nr_nodes = *child_of(c, parent, entry) = id;
}

/* These two move @at past the callers that the node stands for. */
static HOT_INLINE u32 find_node(struct codec *c, u64 **at)
{
	for (u32 node = 0;; --*at) {
		u64 entry = next_entry(*at);
		u32 child = *child_of(c, node, entry);

		if (child - 1 >= c->model.nr_nodes || c->node_parents[child] != node ||
		    c->node_entries[child] != entry)
			return node;
		node = child;
		if (is_marker(entry))
			return node;
	}
}

static void expand_node(struct codec *c, u32 node, u64 **at)
{
	u32 depth = 0;

	if (node && is_marker(c->node_entries[node]))
		node = c->node_parents[node];
	for (u32 each = node; each; each = c->node_parents[each])
		depth++;
	if (!bounded(c, c->chain_end - *at + depth + 2, CHAIN_MAX))
		return;
	*at -= depth;
	for (u32 i = 0; i < depth; i++, node = c->node_parents[node])
		(*at)[i] = c->node_entries[node];
}

/* The section that ends at @start, in a chain that ends at @end. Returns where it begins. */
static HOT_INLINE u64 *code_section(struct codec *c, enum context context, u32 key, u64 *start,
				    const u64 *end)
{
	u64 *at = start, entry, leaf;
	u32 node = decoding(&c->rc) ? 0 : find_node(c, &at);

	node = bounded(c, code_unbacked(c, context, key, 0, node), c->model.nr_nodes);
	if (decoding(&c->rc))
		expand_node(c, node, &at);
	for (entry = node ? c->node_entries[node] : 0; !is_marker(entry);) {
		if (!bounded(c, end - at + 2, CHAIN_MAX))
			return at;
		entry = code_unbacked(c, at == start ? CTX_ROOT : CTX_FRAME, mix64(0, entry), entry,
				      next_entry(at));
		node = add_node(c, node, entry);
		at -= !is_marker(entry);
		if (decoding(&c->rc) && !is_marker(entry))
			*at = entry;
	}
	/* Without frame pointers, user space has callers that say nothing of the leaf. */
	if (entry == PERF_CONTEXT_KERNEL && at != start)
		leaf = code_unbacked(c, CTX_LEAF, mix64(0, *at), *at, at[-1]);
	else
		leaf = code_address(c, entry == PERF_CONTEXT_KERNEL, at[-1]);
	at -= 2;
	STORE(c, at[0], entry);
	STORE(c, at[1], leaf);
	return at;
}

void code_sections(struct codec *c, struct words *chain, u32 nr, bool in_kernel)
{
	u64 *end = decoding(&c->rc) ? c->chain_end : (u64 *)chain->at + chain->nr, *at = end;
	enum context context = CTX_NODE;
	u32 key = c->task + in_kernel;

	if (tree_is_full(c))
		c->model.nr_nodes = 0;
	while (nr-- && bounded(c, end - at + 2, CHAIN_MAX)) {
		at = code_section(c, context, key, at, end);
		if (decoding(&c->rc) && c->rc.failed)
			break;
		context = CTX_INNER_NODE;
		key = 0;
	}
	STORE(c, *chain, ((struct words){ at, end - at }));
	c->work += (end - at) * sizeof(u64);
}

void code_odd_chain(struct codec *c, struct words *chain)
{
	struct bytes bytes = { (const u8 *)chain->at, chain->nr * sizeof(u64) };
	u8 *at = code_size(c, 1, &bytes);

	code_words(c, 0, at, bytes.size, CPU_IS_BIG_ENDIAN);
	STORE(c, *chain, ((struct words){ (u64 *)at, bytes.size / sizeof(u64) }));
}
