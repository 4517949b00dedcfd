// SPDX-License-Identifier: MIT
#include "host/perfdata/event_ids.h"

static void add_id(struct perf_file_event *event, u64 id)
{
	if (id && !g_hash_table_contains(event->ids, &id))
		g_hash_table_add(event->ids, g_memdup2(&id, sizeof(id)));
}

static void free_ids(void *event)
{
	g_hash_table_unref(((struct perf_file_event *)event)->ids);
}

static bool fit(struct perf_file_event *fitted, const struct session *session, u16 index)
{
	const struct event *event = &session->events[index];
	struct perf_event_attr *attr = &fitted->attr;

	*attr = event->attr;
	attr->sample_id_all = true;
	if (session->nr_events > 1)
		attr->sample_type |= PERF_SAMPLE_IDENTIFIER;
	if (session->totals.thinned && event->flags & NOTE_EVENT_PROFILE)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	/* perf refuses a tracepoint with no format, but shows these as bytes. */
	if (attr->type == PERF_TYPE_TRACEPOINT && !event->layout.tracepoint) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_BPF_OUTPUT;
	}
	if (!event->attr.sample_type || layout_init(&fitted->layout, attr, index))
		return false;

	fitted->event = event;
	fitted->ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	add_id(fitted, perf_event_own_id(fitted));
	return true;
}

/* samply profiles the first event, whatever it is. */
static unsigned int rank(const struct session *session, const struct perf_file_event *event)
{
	u16 leader = min(event->event->leader, event->layout.event);
	u16 flags = session->events[leader].flags;
	unsigned int class = flags & NOTE_EVENT_HIDDEN ? 2 : !(flags & NOTE_EVENT_PROFILE);

	return (class * EVENTS_MAX + leader) * EVENTS_MAX + event->layout.event;
}

static int compare_ranks(const void *a, const void *b, void *session)
{
	return (int)rank(session, *(void *const *)a) - (int)rank(session, *(void *const *)b);
}

GPtrArray *perf_events_list(const struct session *session, struct perf_file_event *events)
{
	GPtrArray *listed = g_ptr_array_new_with_free_func(free_ids);

	for (unsigned int i = 0; i < session->nr_events; i++)
		if (fit(&events[i], session, i))
			g_ptr_array_add(listed, &events[i]);
	g_ptr_array_sort_with_data(listed, compare_ranks, (void *)session);
	return listed;
}

void perf_event_adopt(struct perf_file_event *event, struct record *record)
{
	struct sample *sample = &record->sample;
	u64 id = sample->identifier ?: sample->id ?: perf_event_own_id(event);

	add_id(event, id);
	sample->identifier = sample->id = id;
	record->layout = &event->layout;
}

void perf_events_learn_group(const GPtrArray *events, struct perf_file_event *leader,
			     const struct sample *sample)
{
	u64 format = leader->attr.read_format;
	u32 times = __builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	u32 stride = 2 + !!(format & PERF_FORMAT_LOST);
	u32 at = format & PERF_FORMAT_GROUP ? 2 + times : 1 + times;
	guint member;

	if (!sample->read.nr || !(format & PERF_FORMAT_ID) ||
	    !g_ptr_array_find((GPtrArray *)events, leader, &member))
		return;
	for (; at < sample->read.nr && member < events->len; at += stride)
		add_id(events->pdata[member++], sample->read.at[at]);
}
