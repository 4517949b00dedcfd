// SPDX-License-Identifier: MIT
/* The tree of stacks, with the weight of each node in each bin, so the page can sum any period. */
#include <string.h>

#include "host/pictures/flames.h"
#include "host/summary/page/page_parts.h"
#include "host/symbols/intern.h"

/* Narrow frames are folded until the tree has no more bytes, and no more cells, than these. */
#define TREE_SIZE_MAX 1000000
#define CELLS_MAX     120000

/* The summed periods of the samples that end at one node, in one bin. */
struct cell {
	u32 bin, node;
	u64 weight;
};

struct gathering {
	const struct page_axis *axis;
	struct profile_event *event; /* the first that is seen; an entry's cpu is its bin */
};

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct gathering *gathering = context;
	struct profile_event *event = gathering->event;
	const struct session *session = occurrence->session;
	u32 bin = page_bin(gathering->axis,
			   (struct moment){ session_recording(session)->number, occurrence->time,
					    session_wall_time(session, occurrence->time) });

	if (!(occurrence->event->flags & NOTE_EVENT_PROFILE) || bin == PAGE_BINS)
		return 0;
	event->name = event->name ?: g_intern_string(occurrence->event->name);
	if (!strcmp(event->name, occurrence->event->name))
		profile_event_add(event,
				  &(struct profile_entry){ occurrence_stack(occurrence),
							   occurrence->task->comm, .cpu = bin,
							   .samples = occurrence->count,
							   .period = occurrence->period });
	return 0;
}

static int gather(struct gathering *gathering)
{
	const struct evidence *evidence = gathering->axis->evidence;
	const struct replay replay = { .occurrence = take_occurrence, .context = gathering };
	struct input *input = evidence->chronicle.input;
	struct dating dating = {};
	int error = 0;

	for (unsigned int i = 0; i < input->nr_recordings && !error; i++) {
		g_autoptr(session_t) session = NULL;

		if (!evidence->has_samples[i])
			continue;
		error = session_open_dated(&session, input, i, &dating, NULL);
		if (!error && input->nr_recordings > 1)
			session_name_by_number(session);
		error = error ?: session_replay(session, &replay);
	}
	return error;
}

static int by_bin(const void *first, const void *second)
{
	const struct cell *a = first, *b = second;

	return compare(a->bin, b->bin) ?: compare(a->node, b->node);
}

static void fill_cells(GArray *cells, const struct flames *flames)
{
	g_autofree u32 *ends = flames_path_ends(flames);
	struct cell *all;
	guint count = 0;

	all = (struct cell *)g_array_set_size(cells, flames->paths->len)->data;
	for (guint i = 0; i < cells->len; i++) {
		const struct profile_entry *entry =
			g_array_index(flames->paths, struct flame_path, i).entry;

		all[i] = (struct cell){ entry->cpu, ends[i], entry->period };
	}
	g_array_sort(cells, by_bin);
	for (guint i = 0; i < cells->len; i++) {
		if (count && !by_bin(&all[count - 1], &all[i]))
			all[count - 1].weight += all[i].weight;
		else
			all[count++] = all[i];
	}
	g_array_set_size(cells, count);
}

/* A bin is pairs of a node and its weight. */
static json_t *bins_of(const GArray *cells)
{
	json_t *bins = json_array();

	for (u32 bin = 0; bin < PAGE_BINS; bin++)
		json_array_append_new(bins, json_array());
	for (guint i = 0; i < cells->len; i++) {
		const struct cell *cell = &g_array_index(cells, struct cell, i);
		json_t *bin = json_array_get(bins, cell->bin);

		json_array_append_new(bin, json_integer(cell->node));
		json_array_append_new(bin, json_integer((json_int_t)cell->weight));
	}
	return bins;
}

static json_t *samples_by_bin(const struct profile_event *event)
{
	json_int_t samples[PAGE_BINS] = {};
	json_t *list = json_array();

	for (guint i = 0; i < event->entries->len; i++) {
		const struct profile_entry *entry = event->entries->pdata[i];

		samples[entry->cpu] += (json_int_t)entry->samples;
	}
	for (u32 bin = 0; bin < PAGE_BINS; bin++)
		json_array_append_new(list, json_integer(samples[bin]));
	return list;
}

static json_t *describe(const struct profile_event *event)
{
	g_autoptr(GArray) cells = g_array_new(false, false, sizeof(struct cell));
	struct flames flames = { event };
	g_autofree char *folding = NULL;
	size_t room = TREE_SIZE_MAX;
	json_t *described;

	do {
		flames_build(&flames, room);
		fill_cells(cells, &flames);
		room /= 2;
	} while (cells->len > CELLS_MAX);
	folding = flames_describe_folding(&flames);
	described = json_pack("{ss? ss? so so so}", "event", event->name, "folding", folding,
			      "tree", flames_as_json(&flames), "bins", bins_of(cells), "samples",
			      samples_by_bin(event));
	flames_clear(&flames);
	return described;
}

int page_add_flames(json_t *data, const struct page_axis *axis)
{
	struct gathering gathering = { axis, profile_event_new(NULL) };
	int error = gather(&gathering);

	if (!error)
		json_object_set_new(data, "flames", describe(gathering.event));
	profile_event_free(gathering.event);
	return error;
}
