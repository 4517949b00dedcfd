// SPDX-License-Identifier: MIT
/* What the builder does for a sink: it forgets each text and application span once that is out. */
#include "host/tracks/builder.h"

#define TEXTS_BETWEEN_SWEEPS 4096

struct sweep {
	GHashTable *from, *to;
};

GHashTable *text_set_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Equal texts from elsewhere are not the set's. */
static void spare(const struct sweep *sweep, const char *text)
{
	if (text && g_hash_table_lookup(sweep->from, text) == text) {
		g_hash_table_steal(sweep->from, text);
		g_hash_table_add(sweep->to, (char *)text);
	}
}

static void spare_open_spans(void *id, void *value, void *sweep)
{
	const struct live_group *live = value;

	for (int kind = 0; kind < NR_TRACK_KINDS; kind++) {
		const struct track *track = &live->group.tracks[kind];

		for (guint depth = 0; track->open && depth < track->open->len; depth++) {
			const struct span *open = track_top(track, depth);

			if (!open)
				continue;
			spare(sweep, open->name);
			spare(sweep, open->detail);
		}
	}
}

static void sweep_texts(struct builder *builder)
{
	struct sweep sweep = { builder->texts, text_set_new() };

	g_hash_table_foreach(builder->cpus, spare_open_spans, &sweep);
	g_hash_table_foreach(builder->tasks, spare_open_spans, &sweep);
	g_hash_table_unref(sweep.from);
	builder->texts = sweep.to;
	builder->nr_texts_spared = g_hash_table_size(sweep.to);
}

void stream_catch_up(struct builder *builder)
{
	/* A sweep looks at every task, so with more tasks it is rarer. */
	size_t limit = builder->nr_texts_spared + g_hash_table_size(builder->tasks) +
		       TEXTS_BETWEEN_SWEEPS;

	add_application(builder);
	g_array_set_size(builder->application->spans, 0);
	g_array_set_size(builder->application->values, 0);
	if (g_hash_table_size(builder->texts) > limit)
		sweep_texts(builder);
}
