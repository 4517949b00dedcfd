// SPDX-License-Identifier: MIT
/*
 * A node's weight is known once its last path has passed. If it is too narrow then, it is still at
 * the end of the array with its descendants, and is cut off. So the array holds little more than
 * what is kept, and the least share that fits is found by trying again.
 */
#include "host/pictures/flames.h"

#include <math.h>

#include "host/export/numbering.h"
#include "host/pictures/flame_paths.h"
#include "host/pictures/web_page.h"
#include "host/symbols/intern.h"

#define DEPTH_MAX (STACK_DEPTH_MAX + 3) /* the root, the task and the mark of a cut stack */
/* The most bytes in the JSON: of a node's five numbers, and around a label's two texts. */
#define NODE_SIZE  74
#define LABEL_SIZE 13
#define LEAST_STEP 1.5

DEFINE_BYTES_KEY(label, sizeof(struct flame_label))

struct building {
	struct flames *flames;
	GHashTable *labels; /* the set of those that are kept */
	size_t size;	    /* of the JSON for all that is kept */
	unsigned int nr_open;
	struct open_node {
		guint number;
		struct flame folded; /* its children that were too narrow */
	} open[DEPTH_MAX];
};

static struct flame *node_at(const struct flames *flames, guint number)
{
	return &g_array_index(flames->nodes, struct flame, number);
}

static const struct flame_path *path_at(const struct flames *flames, guint number)
{
	return &g_array_index(flames->paths, struct flame_path, number);
}

static void add_weights(struct flame *sum, const struct flame *more)
{
	sum->weight += more->weight;
	sum->samples += more->samples;
	sum->before += more->before;
}

static void open_node(struct building *building, struct flame_label label, u32 path)
{
	struct flame flame = { label, .depth = building->nr_open, .first_path = path };

	building->open[building->nr_open++] = (struct open_node){ building->flames->nodes->len };
	g_array_append_val(building->flames->nodes, flame);
}

static bool is_narrow(const struct flames *flames, const struct flame *flame)
{
	u64 before = flames->before ? flames->before->period : 0;

	return flame->depth && fmax(flame_share(flame->weight, flames->event->period),
				    flame_share(flame->before, before)) < flames->least;
}

static void count_size(struct building *building, const struct flame_label *label)
{
	building->size += NODE_SIZE;
	if (g_hash_table_contains(building->labels, label))
		return;
	g_hash_table_add(building->labels, g_memdup2(label, sizeof(*label)));
	building->size += LABEL_SIZE + page_text_size(label->name) + page_text_size(label->file);
}

static void close_node(struct building *building, u32 end_path)
{
	static const struct flame_label folded = { FLAME_FOLDED_NAME, "", FLAME_FOLDED };
	struct open_node *open = &building->open[--building->nr_open];
	struct flames *flames = building->flames;
	struct flame *flame = node_at(flames, open->number);

	if (flame->depth)
		add_weights(node_at(flames, open[-1].number), flame);
	if (is_narrow(flames, flame)) {
		add_weights(&open[-1].folded, flame);
		open[-1].folded.depth = flame->depth;
		g_array_set_size(flames->nodes, open->number);
		return;
	}
	flame->end_path = end_path;
	count_size(building, &flame->label);
	if (!open->folded.depth)
		return;
	open->folded.label = folded;
	open->folded.first_path = flame->first_path;
	open->folded.end_path = end_path;
	count_size(building, &folded);
	g_array_append_val(flames->nodes, open->folded);
}

static void add_path(struct building *building, u32 number)
{
	const struct flames *flames = building->flames;
	const struct flame_path *path = path_at(flames, number);
	const struct profile_entry *entry = path->entry;

	while (building->nr_open > path->shared + 1)
		close_node(building, number);
	while (building->nr_open <= flame_path_depth(path))
		open_node(building, flame_path_label(flames, path, building->nr_open), number);
	add_weights(node_at(flames, building->open[building->nr_open - 1].number),
		    path->is_before ?
			    &(struct flame){ .before = entry->period } :
			    &(struct flame){ .weight = entry->period, .samples = entry->samples });
}

static bool fits(struct flames *flames, size_t room)
{
	g_autoptr(GHashTable) labels = g_hash_table_new_full(label_hash, label_equal, g_free, NULL);
	g_autofree struct building *building = g_new0(struct building, 1);

	building->flames = flames;
	building->labels = labels;
	g_array_set_size(flames->nodes, 0);
	open_node(building, (struct flame_label){ "all", "", FLAME_TASK }, 0);
	for (u32 i = 0; i < flames->paths->len && building->size <= room; i++)
		add_path(building, i);
	while (building->nr_open)
		close_node(building, flames->paths->len);
	return building->size <= room;
}

void flames_build(struct flames *flames, size_t room)
{
	u64 samples = max(flames->event->samples, flames->before ? flames->before->samples : 1);

	if (!flames->nodes) {
		flames->nodes = g_array_new(false, false, sizeof(struct flame));
		flame_paths_sort(flames);
	}
	while (!fits(flames, room))
		flames->least = fmax(flames->least, 1.0 / (double)max(samples, 1)) * LEAST_STEP;
}

void flames_clear(struct flames *flames)
{
	g_clear_pointer(&flames->nodes, g_array_unref);
	g_clear_pointer(&flames->paths, g_array_unref);
	g_clear_pointer(&flames->shared_names, g_hash_table_unref);
}

/* A folded node comes after its siblings, and takes the paths that they have left at its parent. */
u32 *flames_path_ends(const struct flames *flames)
{
	u32 *ends = g_new0(u32, flames->paths->len);

	for (u32 number = 1; number < flames->nodes->len; number++) {
		const struct flame *flame = node_at(flames, number);

		for (u32 i = flame->first_path; i < flame->end_path; i++)
			if (node_at(flames, ends[i])->depth < flame->depth &&
			    flame->depth <= flame_path_depth(path_at(flames, i)))
				ends[i] = number;
	}
	return ends;
}

/* The nodes are one string, as a JSON value for each number would take ten times the memory. */
json_t *flames_as_json(const struct flames *flames)
{
	g_autoptr(GHashTable) numbers = g_hash_table_new(label_hash, label_equal);
	g_autoptr(GString) nodes = g_string_new(NULL);
	json_t *labels = json_array();

	for (guint i = 0; i < flames->nodes->len; i++) {
		const struct flame *flame = node_at(flames, i);
		const struct flame_label *label = &flame->label;
		const char class[] = { (char)label->kind, (char)('0' + flame_shade(label)), '\0' };
		unsigned int number;

		if (number_key(numbers, label, &number))
			json_array_append_new(labels,
					      json_pack("[sss]", label->name, label->file, class));
		g_string_append_printf(nodes, "%s%u,%u,%llu,%llu,%llu", i ? " " : "", number - 1,
				       flame->depth, flame->weight, flame->samples, flame->before);
	}
	return json_pack("{so ss}", "labels", labels, "nodes", nodes->str);
}

char *flames_describe_folding(const struct flames *flames)
{
	u64 folded = 0;

	if (!flames->least)
		return NULL;
	for (guint i = 0; i < flames->nodes->len; i++)
		if (node_at(flames, i)->label.kind == FLAME_FOLDED)
			folded += node_at(flames, i)->weight;
	return g_strdup_printf("frames under %.2g%% of the whole are folded into " FLAME_FOLDED_NAME
			       ", where %.3g%% of it ends",
			       fmin(100 * flames->least, 99),
			       100 * flame_share(folded, flames->event->period));
}
