// SPDX-License-Identifier: MIT
#include "host/views/callers.h"

#include <stdio.h>
#include <string.h>

#include "host/session/units.h"
#include "host/symbols/intern.h"

#define FIRST_INDENT 10

/* What is left of one stack, from a caller outwards. */
struct path {
	const struct profile_entry *entry;
	unsigned int first;
};

/* Paths that agree in their first @depth + 1 frames. */
struct branch {
	struct path *paths;
	unsigned int nr_paths, depth, indent;
	u64 period;
};

/* The name of the frame @depth callers along @path, or NULL past its end. */
static const char *name_at(const struct path *path, unsigned int depth)
{
	const struct stack *stack = path->entry->stack;

	if (path->first + depth < stack->depth)
		return stack->frames[path->first + depth]->function;
	return path->first + depth == stack->depth && stack->end ? STACK_CUT_NAME : NULL;
}

static int by_names(const void *a, const void *b)
{
	for (unsigned int depth = 0;; depth++) {
		const char *left = name_at(a, depth), *right = name_at(b, depth);

		if (left != right || !left)
			return g_strcmp0(right, left);
	}
}

static int by_period(const void *first, const void *second)
{
	const struct branch *a = first, *b = second;

	return compare(a->period, b->period) ?: compare(a->paths, b->paths);
}

/* Puts the branches into which @parent forks at @depth on the stack @todo, the heaviest on top. */
static void fork_branch(GArray *todo, const struct branch *parent, unsigned int depth, u64 least)
{
	struct path *path = parent->paths, *end = path + parent->nr_paths;
	unsigned int before = todo->len;

	while (path < end) {
		struct branch branch = { path, 0, depth, parent->indent };
		const char *name = name_at(path, depth);

		for (; path < end && name_at(path, depth) == name; path++, branch.nr_paths++)
			branch.period += path->entry->period;
		/* A chain that does not fork stays in one column. */
		branch.indent += branch.period < parent->period ? 2 : 0;
		if (name && branch.period >= least)
			g_array_append_val(todo, branch);
	}
	if (todo->len > before)
		qsort(&g_array_index(todo, struct branch, before), todo->len - before,
		      sizeof(struct branch), by_period);
}

void callers_print(const struct row *row, const struct sort_order *order, u64 whole, u64 least)
{
	g_autoptr(GArray) todo = g_array_new(false, false, sizeof(struct branch));
	g_autofree struct path *paths = g_new(struct path, row->entries->len);
	struct branch branch = { paths, row->entries->len, 0, FIRST_INDENT, row->self };
	/* Where the row names no function, the tree starts with the functions themselves. */
	bool skip_leaf = sort_order_has(order, KEY_SYMBOL);

	for (unsigned int i = 0; i < branch.nr_paths; i++) {
		paths[i].entry = row->entries->pdata[i];
		paths[i].first = row_leaf(paths[i].entry, order) + skip_leaf;
	}
	qsort(paths, branch.nr_paths, sizeof(*paths), by_names);

	fork_branch(todo, &branch, 0, least);
	while (todo->len) {
		branch = g_array_index(todo, struct branch, todo->len - 1);
		g_array_set_size(todo, todo->len - 1);
		printf("%*s%6.2f%% <- %s\n", branch.indent, "", percent(branch.period, whole),
		       name_at(branch.paths, branch.depth));
		fork_branch(todo, &branch, branch.depth + 1, least);
	}
}
