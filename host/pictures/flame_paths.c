// SPDX-License-Identifier: MIT
#include "host/pictures/flame_paths.h"

#include <string.h>

unsigned int flame_path_depth(const struct flame_path *path)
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

/* A short name still pairs the files of two builds that were run from different folders. */
static const char *file_of(const struct flames *flames, const struct frame *frame)
{
	const struct object *object = frame->object;

	if (flames->ignores_files && !frame->kernel)
		return "";
	return g_hash_table_contains(flames->shared_names, object->name) ? object->path :
									   object->name;
}

static unsigned int from_leaf(const struct flames *flames, const struct flame_path *path,
			      unsigned int depth)
{
	return flames->inverted ? depth - 1 : flame_path_depth(path) - depth;
}

/* NULL for what is no function. */
static const struct frame *frame_at(const struct flames *flames, const struct flame_path *path,
				    unsigned int depth)
{
	const struct stack *stack = path->entry->stack;
	unsigned int index = from_leaf(flames, path, depth);

	return index < stack->depth ? stack->frames[index] : NULL;
}

struct flame_label flame_path_label(const struct flames *flames, const struct flame_path *path,
				    unsigned int depth)
{
	const struct frame *frame = frame_at(flames, path, depth);

	if (frame)
		return (struct flame_label){ frame->function, file_of(flames, frame),
					     kind_of(frame) };
	if (from_leaf(flames, path, depth) + 1 < flame_path_depth(path))
		return (struct flame_label){ STACK_CUT_NAME, "", FLAME_UNNAMED };
	return (struct flame_label){ path->entry->comm ?: "all tasks", "", FLAME_TASK };
}

/* Returns the order of two paths, and sets @shared to the depth down to which they agree. */
static int compare_paths(const struct flames *flames, const struct flame_path *a,
			 const struct flame_path *b, u32 *shared)
{
	unsigned int end = min(flame_path_depth(a), flame_path_depth(b));

	for (*shared = 0; *shared < end; ++*shared) {
		const struct frame *frame = frame_at(flames, a, *shared + 1);
		struct flame_label x, y;
		int order;

		if (frame && frame == frame_at(flames, b, *shared + 1))
			continue;
		x = flame_path_label(flames, a, *shared + 1);
		y = flame_path_label(flames, b, *shared + 1);
		order = strcmp(x.name, y.name) ?: strcmp(x.file, y.file);
		if (order)
			return order;
	}
	return (int)flame_path_depth(a) - (int)flame_path_depth(b);
}

static int by_labels(const void *a, const void *b, void *flames)
{
	u32 shared;

	return compare_paths(flames, a, b, &shared);
}

static void find_shared_names(struct flames *flames, GHashTable *paths, const struct stack *stack)
{
	for (unsigned int i = 0; i < stack->depth; i++) {
		const struct object *object = stack->frames[i]->object;
		const char *path;

		if (object->kind != OBJECT_FILE || (i && object == stack->frames[i - 1]->object))
			continue;
		path = g_hash_table_lookup(paths, object->name);
		if (!path)
			g_hash_table_insert(paths, (void *)object->name, (void *)object->path);
		else if (path != object->path)
			g_hash_table_add(flames->shared_names, (void *)object->name);
	}
}

static void add_paths(struct flames *flames, const struct profile_event *event, bool is_before)
{
	g_autoptr(GHashTable) paths_by_name = g_hash_table_new(NULL, NULL);

	for (guint i = 0; event && i < event->entries->len; i++) {
		struct flame_path path = { event->entries->pdata[i], .is_before = is_before };

		g_array_append_val(flames->paths, path);
		find_shared_names(flames, paths_by_name, path.entry->stack);
	}
}

void flame_paths_sort(struct flames *flames)
{
	flames->paths = g_array_new(false, false, sizeof(struct flame_path));
	flames->shared_names = g_hash_table_new(NULL, NULL);
	add_paths(flames, flames->event, false);
	add_paths(flames, flames->before, true);
	g_array_sort_with_data(flames->paths, by_labels, flames);
	for (guint i = 1; i < flames->paths->len; i++) {
		struct flame_path *path = &g_array_index(flames->paths, struct flame_path, i);

		compare_paths(flames, path - 1, path, &path->shared);
	}
}
