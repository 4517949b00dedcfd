// SPDX-License-Identifier: MIT
#include "host/session/profile.h"

#include <string.h>

#include "core/lib/message.h"
#include "host/symbols/keep.h"

#define WEIGHT_FIELDS (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
/* With its share of the array and of the index. */
#define ENTRY_COST (sizeof(struct profile_entry) + 48)

DEFINE_BYTES_KEY(entry, offsetof(struct profile_entry, samples))

struct adding {
	struct profile *profile;
	struct profile_event **events; /* by index in the session */
	u64 first_time, last_time;
};

static void event_free(void *data)
{
	struct profile_event *event = data;

	keep_account(-(s64)(event->entries->len * ENTRY_COST));
	g_ptr_array_unref(event->entries);
	g_hash_table_unref(event->index);
	g_free(event);
}

struct profile *profile_new(unsigned int keys)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->keys = keys;
	profile->events = g_ptr_array_new_with_free_func(event_free);
	return profile;
}

void profile_free(struct profile *profile)
{
	g_ptr_array_unref(profile->events);
	g_free(profile);
}

struct profile_event *profile_find_event(const struct profile *profile, const char *name)
{
	for (unsigned int i = 0; i < profile->events->len; i++) {
		struct profile_event *event = profile->events->pdata[i];

		if (event->name == name)
			return event;
	}
	return NULL;
}

static struct profile_event *event_for(struct profile *profile, const struct event *described)
{
	const struct perf_event_attr *attr = &described->attr;
	struct profile_event *event = profile_find_event(profile, described->name);

	if (event)
		return event;
	event = g_new0(struct profile_event, 1);
	event->name = described->name;
	event->nanoseconds = attr->type == PERF_TYPE_SOFTWARE &&
			     attr->config <= PERF_COUNT_SW_TASK_CLOCK;
	event->entries = g_ptr_array_new_with_free_func(g_free);
	event->index = g_hash_table_new(entry_hash, entry_equal);
	g_ptr_array_add(profile->events, event);
	return event;
}

void sample_weights(const struct record *record, u32 weight[3])
{
	u64 word = record->sample.weight;
	bool split = record->layout->sample_type & PERF_SAMPLE_WEIGHT_STRUCT;

	weight[0] = split ? (u32)word : min(word, UINT32_MAX);
	weight[1] = split ? (u16)(word >> 32) : 0;
	weight[2] = split ? word >> 48 : 0;
}

static const char *cgroup_of(const struct hit *hit)
{
	const char *path = session_cgroup(hit->session, hit->sample->cgroup);
	g_autofree char *number = NULL;

	if (path || !(hit->record->layout->sample_type & PERF_SAMPLE_CGROUP))
		return path;
	number = g_strdup_printf("[id %llu]", hit->sample->cgroup);
	return printable(number, SIZE_MAX);
}

static struct profile_entry *entry_for(struct profile_event *event, unsigned int keys,
				       const struct hit *hit)
{
	struct profile_entry wanted = {
		.stack = keys & PROFILE_ADDRESS ? stack_intern(hit_exact_stack(hit)) :
						  hit_stack(hit),
		.comm = keys & PROFILE_COMM ? hit->task->comm : NULL,
		.cgroup = keys & PROFILE_CGROUP ? cgroup_of(hit) : NULL,
		.pid = keys & PROFILE_PID ? hit->task->pid : 0,
		.tid = keys & PROFILE_TID ? hit->task->tid : 0,
		.cpu = keys & PROFILE_CPU ? hit->cpu : 0,
	};
	struct profile_entry *entry;

	if (keys & PROFILE_WEIGHT)
		sample_weights(hit->record, wanted.weight);
	entry = g_hash_table_lookup(event->index, &wanted);
	if (!entry) {
		keep_account(ENTRY_COST);
		entry = g_memdup2(&wanted, sizeof(wanted));
		g_ptr_array_add(event->entries, entry);
		g_hash_table_add(event->index, entry);
	}
	return entry;
}

static int add_hit(void *context, const struct hit *hit)
{
	struct adding *adding = context;
	struct profile_event *event = adding->events[hit->event->layout.event];
	struct profile_entry *entry = entry_for(event, adding->profile->keys, hit);

	entry->samples += hit->count;
	entry->period += hit->period;
	event->samples += hit->count;
	event->period += hit->period;
	if (hit->record->layout->sample_type & WEIGHT_FIELDS) {
		u32 weight[ARRAY_SIZE(entry->weight)];

		event->weighted = true;
		sample_weights(hit->record, weight);
		for (size_t i = 0; i < ARRAY_SIZE(weight); i++)
			entry->weight_sum[i] += weight[i] * hit->count;
	}
	adding->first_time = min(adding->first_time, hit->time);
	adding->last_time = max(adding->last_time, hit->time);
	return 0;
}

int profile_add(struct profile *profile, struct session *session)
{
	g_autofree struct profile_event **events = g_new(struct profile_event *,
							 session->nr_events);
	struct adding adding = { profile, events, NEVER };
	int error;

	for (unsigned int i = 0; i < session->nr_events; i++)
		events[i] = event_for(profile, &session->events[i]);
	error = session_replay(session, &(struct replay){ .hit = add_hit, .context = &adding });
	for (unsigned int i = profile->events->len; i--;)
		if (!((struct profile_event *)profile->events->pdata[i])->samples)
			g_ptr_array_remove_index(profile->events, i);

	if (!profile->nr_recordings++)
		profile->wall_time = session_wall_time(session, session->totals.first_time);
	if (adding.first_time < adding.last_time)
		profile->duration += adding.last_time - adding.first_time;
	profile->lost += session->totals.lost;
	profile->thinned |= session->totals.thinned;
	return error;
}

int profile_add_files(struct profile *profile, int argc, char **argv)
{
	int error = 0;

	for (int i = 0; i < max(argc, 1) && !error; i++) {
		g_autoptr(session_t) session = NULL;

		error = session_open_argument(&session, min(argc, 1), argv + i);
		if (!error)
			error = profile_add(profile, session);
	}
	return error;
}

const struct profile_event *profile_main_event(const struct profile *profile)
{
	const struct profile_event *event;

	if (!profile->events->len) {
		fail(ENODATA, "there are no samples%s",
		     filters_given() ? " that pass the filters" : "");
		return NULL;
	}
	event = profile->events->pdata[0];
	if (profile->events->len > 1)
		say("showing %s, the first of %u events\nchoose another with --event", event->name,
		    profile->events->len);
	return event;
}
