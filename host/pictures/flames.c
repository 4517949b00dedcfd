// SPDX-License-Identifier: MIT
/* Sorted by their names, the stacks that share a node are neighbours: no lookup is needed. */
#include "host/pictures/flames.h"

#include <string.h>

#define DEPTH_MAX (STACK_DEPTH_MAX + 3) /* the root, the task and the mark of a cut stack */

struct path {
	const struct profile_entry *entry;
	bool before;
};

static unsigned int path_depth(const struct path *path)
{
	const struct stack *stack = path->entry->stack;

	return 1 + (stack->end != STACK_WHOLE) + stack->depth;
}

static enum flame_kind kind_of(const struct frame *frame)
{
	if (frame->kernel)
		return FLAME_KERNEL;
	if (!frame->named)
		return FLAME_UNNAMED;
	return frame->inlined ? FLAME_INLINED : FLAME_USER;
}

/* The node at @depth, from 1 to path_depth(), without its weights. */
static struct flame path_step(const struct path *path, unsigned int depth)
{
	const struct stack *stack = path->entry->stack;
	unsigned int from_leaf = path_depth(path) - depth;
	const struct frame *frame;

	if (depth == 1)
		return (struct flame){ path->entry->comm ?: "all tasks", NULL, FLAME_TASK, depth };
	if (from_leaf == stack->depth)
		return (struct flame){ STACK_CUT_NAME, NULL, FLAME_UNNAMED, depth };
	frame = stack->frames[from_leaf];
	return (struct flame){ frame->function, frame, kind_of(frame), depth };
}

/* Returns the order of two paths, and sets @shared to the depth down to which they agree. */
static int compare(const struct path *a, const struct path *b, unsigned int *shared)
{
	for (*shared = 0; *shared < min(path_depth(a), path_depth(b)); ++*shared) {
		struct flame x = path_step(a, *shared + 1), y = path_step(b, *shared + 1);
		int order = x.name == y.name ? 0 : strcmp(x.name, y.name);

		order = order ?: (x.kind == FLAME_KERNEL) - (y.kind == FLAME_KERNEL);
		if (order)
			return order;
	}
	return (int)path_depth(a) - (int)path_depth(b);
}

static int compare_paths(const void *a, const void *b)
{
	unsigned int shared;

	return compare(a, b, &shared);
}

static void add_paths(GArray *paths, const struct profile_event *event, bool before)
{
	for (guint i = 0; event && i < event->entries->len; i++)
		g_array_append_vals(paths, &(struct path){ event->entries->pdata[i], before }, 1);
}

static void add_weight(struct flame *flame, const struct path *path)
{
	if (path->before) {
		flame->before += path->entry->period;
	} else {
		flame->weight += path->entry->period;
		flame->samples += path->entry->samples;
	}
}

GArray *flames_build(const struct profile_event *event, const struct profile_event *before)
{
	g_autoptr(GArray) paths = g_array_new(false, false, sizeof(struct path));
	GArray *flames = g_array_new(false, false, sizeof(struct flame));
	guint open[DEPTH_MAX] = { 0 }; /* the nodes of the last path, by depth */

	add_paths(paths, event, false);
	add_paths(paths, before, true);
	g_array_sort(paths, compare_paths);

	g_array_append_vals(flames, &(struct flame){ "all", NULL, FLAME_TASK }, 1);
	for (guint i = 0; i < paths->len; i++) {
		const struct path *path = &g_array_index(paths, struct path, i);
		unsigned int shared = 0;

		if (i)
			compare(path - 1, path, &shared);
		for (unsigned int depth = shared + 1; depth <= path_depth(path); depth++) {
			struct flame flame = path_step(path, depth);

			open[depth] = flames->len;
			g_array_append_val(flames, flame);
		}
		for (unsigned int depth = 0; depth <= path_depth(path); depth++)
			add_weight(&g_array_index(flames, struct flame, open[depth]), path);
	}
	return flames;
}
