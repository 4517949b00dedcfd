// SPDX-License-Identifier: MIT
#include "host/tracks/builder.h"

void group_init(struct live_group *live, int kind, u32 id)
{
	*live = (struct live_group){ .group = { kind, id, id } };
	for (int i = 0; i < NR_TRACK_KINDS; i++)
		live->group.tracks[i].kind = i;
}

static struct live_group *find_group(GHashTable *groups, int kind, u32 id)
{
	struct live_group *live = g_hash_table_lookup(groups, GUINT_TO_POINTER(id));

	if (!live) {
		live = g_new(struct live_group, 1);
		group_init(live, kind, id);
		g_hash_table_insert(groups, GUINT_TO_POINTER(id), live);
	}
	return live;
}

struct live_group *group_of_cpu(struct builder *builder, u32 cpu)
{
	return cpu == UNKNOWN_ID ? NULL : find_group(builder->cpus, GROUP_CPU, cpu);
}

struct live_group *group_of_task(struct builder *builder, const struct task *task, u32 cpu)
{
	struct live_group *live;

	/* Every CPU has its own task 0. */
	if (!task->tid && cpu != UNKNOWN_ID)
		return group_of_cpu(builder, cpu);
	live = find_group(builder->tasks, GROUP_TASK, task->tid);
	live->group.name = task->comm;
	if (task->pid != UNKNOWN_ID)
		live->group.pid = task->pid;
	return live;
}

const char *keep_text(struct builder *builder, const struct buf *text)
{
	char *kept;

	if (!builder->sink)
		return g_string_chunk_insert_const(builder->tracks->texts, text->text);
	kept = g_hash_table_lookup(builder->texts, text->text);
	if (!kept) {
		kept = g_strdup(text->text);
		g_hash_table_add(builder->texts, kept);
	}
	return kept;
}

static struct span *slot(struct track *track, unsigned int depth)
{
	if (!track->open)
		track->open = g_array_new(false, true, sizeof(struct span));
	if (depth >= track->open->len)
		g_array_set_size(track->open, depth + 1);
	return &g_array_index(track->open, struct span, depth);
}

void track_add(struct builder *builder, struct track *track, struct span span)
{
	struct tracks *tracks = builder->tracks;
	u64 *last_end = &slot(track, span.depth)->end;

	span.start = max(max(span.start, builder->from), *last_end);
	span.end = min(span.end, builder->to);
	if (span.end < span.start)
		return;
	*last_end = span.end;
	tracks->first = min(tracks->first, span.start);
	tracks->last = max(tracks->last, span.end);

	if (builder->sink) {
		builder->sink->span(builder->sink->context,
				    container_of(track - track->kind, struct track_group, tracks),
				    track->kind, &span);
		return;
	}
	if (!track->spans)
		track->spans = g_array_new(false, false, sizeof(span));
	g_array_append_val(track->spans, span);
	tracks->nr_spans++;
}

struct span *track_top(const struct track *track, unsigned int depth)
{
	struct span *span = track->open && depth < track->open->len ?
				    &g_array_index(track->open, struct span, depth) :
				    NULL;

	return span && span->name ? span : NULL;
}

static bool close_one(struct builder *builder, struct track *track, unsigned int depth, u64 time)
{
	struct span *open = track_top(track, depth), span;

	if (!open)
		return false;
	span = *open;
	span.end = time;
	open->name = NULL;
	track_add(builder, track, span);
	return true;
}

bool track_close(struct builder *builder, struct track *track, unsigned int depth, u64 time)
{
	for (unsigned int below = depth + 1; track->open && below < track->open->len; below++)
		close_one(builder, track, below, track->last);
	track->last = max(track->last, time);
	return close_one(builder, track, depth, time);
}

void track_close_all(struct builder *builder, struct track *track, u64 time)
{
	track->last = max(track->last, time);
	track_close(builder, track, 0, track->last);
}

void track_replace(struct builder *builder, struct track *track, struct span span)
{
	close_one(builder, track, span.depth, span.start);
	span.end = slot(track, span.depth)->end;
	*slot(track, span.depth) = span;
	track->last = max(track->last, span.start);
}

void track_open(struct builder *builder, struct track *track, struct span span)
{
	track_close(builder, track, span.depth, track->last);
	track_replace(builder, track, span);
}
