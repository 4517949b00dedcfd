// SPDX-License-Identifier: MIT
#include "host/session/profile.h"

#include <string.h>

#include "core/lib/message.h"
#include "host/session/provenance.h"
#include "host/symbols/intern.h"
#include "host/unwind/unwind.h"

#define WEIGHT_FIELDS (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
/* With its share of the array and of the index. */
#define ENTRY_COST (sizeof(struct profile_entry) + 48)

DEFINE_BYTES_KEY(entry, offsetof(struct profile_entry, samples))

struct adding {
	struct profile *profile;
	struct profile_event **events; /* by index in the session */
	u64 first_time, last_time;
	const struct tag_set *tags;
};

struct profile_event *profile_event_new(const char *name)
{
	struct profile_event *event = g_new0(struct profile_event, 1);

	event->name = name;
	event->entries = g_ptr_array_new_with_free_func(g_free);
	event->index = g_hash_table_new(entry_hash, entry_equal);
	return event;
}

void profile_event_free(struct profile_event *event)
{
	keep_account(-(s64)(event->entries->len * ENTRY_COST));
	g_ptr_array_unref(event->entries);
	g_hash_table_unref(event->index);
	g_free(event);
}

struct profile *profile_new(unsigned int keys)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->keys = keys;
	profile->events = g_ptr_array_new_with_free_func((GDestroyNotify)profile_event_free);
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

struct profile_event *profile_event_named(struct profile *profile, const char *name)
{
	struct profile_event *event = profile_find_event(profile, name);

	if (!event) {
		event = profile_event_new(name);
		g_ptr_array_add(profile->events, event);
	}
	return event;
}

void profile_event_learn(struct profile_event *event, const struct session *session,
			 const struct event *described)
{
	const struct perf_event_attr *attr = &described->attr;

	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN && !attr->exclude_callchain_user &&
	    attr->sample_max_stack != 1 &&
	    !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		event->bare_depth = 1 + event_adds_lr(session_kernel(session), attr);
}

static struct profile_event *event_for(struct profile *profile, const struct session *session,
				       const struct event *described)
{
	const struct perf_event_attr *attr = &described->attr;
	struct profile_event *event = profile_event_named(profile, described->name);

	event->nanoseconds = attr->type == PERF_TYPE_SOFTWARE &&
			     attr->config <= PERF_COUNT_SW_TASK_CLOCK;
	profile_event_learn(event, session, described);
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

static const char *cgroup_of(const struct occurrence *occurrence)
{
	const char *path = session_cgroup(occurrence->session, occurrence->sample->cgroup);
	g_autofree char *number = NULL;

	if (path || !(occurrence->record->layout->sample_type & PERF_SAMPLE_CGROUP))
		return path;
	number = g_strdup_printf("[id %llu]", occurrence->sample->cgroup);
	return printable(number, SIZE_MAX);
}

struct profile_entry profile_key_of_task(const struct profile *profile, const struct task *task,
					 u32 cpu)
{
	unsigned int keys = profile->keys;

	return (struct profile_entry){
		.comm = keys & PROFILE_COMM ? task->comm : NULL,
		.pid = keys & PROFILE_PID ? task->pid : 0,
		.tid = keys & PROFILE_TID ? task->tid : 0,
		.cpu = keys & PROFILE_CPU ? cpu : 0,
	};
}

struct profile_entry profile_entry_of(const struct profile *profile,
				      const struct occurrence *occurrence)
{
	struct profile_entry entry = profile_key_of_task(profile, occurrence->task,
							 occurrence->cpu);

	entry.stack = profile->keys & PROFILE_ADDRESS ?
			      stack_intern(occurrence_exact_stack(occurrence)) :
			      occurrence_stack(occurrence);
	if (profile->keys & PROFILE_CGROUP)
		entry.cgroup = cgroup_of(occurrence);
	if (profile->keys & PROFILE_WEIGHT)
		sample_weights(occurrence->record, entry.weight);
	entry.samples = occurrence->count;
	entry.period = occurrence->period;
	return entry;
}

struct profile_entry *profile_event_add(struct profile_event *event,
					const struct profile_entry *more)
{
	struct profile_entry *entry = g_hash_table_lookup(event->index, more);

	if (!entry) {
		keep_account(ENTRY_COST);
		entry = g_new0(struct profile_entry, 1);
		memcpy(entry, more, offsetof(struct profile_entry, samples));
		g_ptr_array_add(event->entries, entry);
		g_hash_table_add(event->index, entry);
	}
	entry->samples += more->samples;
	entry->period += more->period;
	event->samples += more->samples;
	event->period += more->period;
	return entry;
}

static int add_occurrence(void *context, const struct occurrence *occurrence)
{
	struct adding *adding = context;
	struct profile_event *event = adding->events[occurrence->event->layout.event];
	struct profile_entry more, *entry;

	/* Those of --off-cpu are no count of anything: see sched/wall.h. */
	if (occurrence->event->flags & NOTE_EVENT_OWN)
		return 0;
	more = profile_entry_of(adding->profile, occurrence);
	if (adding->profile->keys & PROFILE_TAGS)
		more.tags = adding->tags;
	entry = profile_event_add(event, &more);
	event->kept++;
	event->kept_in_logbook += occurrence->session->in_logbook;
	event->squared_counts += (double)occurrence->count * (double)occurrence->count;
	if (event->last_recording != adding->profile->nr_recordings + 1)
		event->nr_recordings++;
	event->last_recording = adding->profile->nr_recordings + 1;
	if (occurrence->record->layout->sample_type & WEIGHT_FIELDS) {
		u32 weight[ARRAY_SIZE(entry->weight)];

		event->weighted = true;
		sample_weights(occurrence->record, weight);
		for (size_t i = 0; i < ARRAY_SIZE(weight); i++)
			entry->weight_sum[i] += weight[i] * occurrence->count;
	}
	adding->first_time = min(adding->first_time, occurrence->time);
	adding->last_time = max(adding->last_time, occurrence->time);
	return 0;
}

void profile_end_recording(struct profile *profile, const struct session *session, u64 duration)
{
	for (unsigned int i = profile->events->len; i--;)
		if (!((struct profile_event *)profile->events->pdata[i])->samples)
			g_ptr_array_remove_index(profile->events, i);

	if (!profile->nr_recordings++)
		profile->wall_time = session_wall_time(
			session, max(session->totals.first_time, session->period.first));
	profile->duration += duration;
	profile->lost += session->totals.lost;
	profile->has_logbook |= !!session_recording(session)->logbook;
}

int profile_add(struct profile *profile, struct session *session)
{
	g_autofree struct profile_event **events = g_new(struct profile_event *,
							 session->nr_events);
	struct adding adding = { profile, events, NEVER, .tags = session_tags(session) };
	int error;

	for (unsigned int i = 0; i < session->nr_events; i++)
		events[i] = event_for(profile, session, &session->events[i]);
	error = session_replay(
		session, &(struct replay){ .occurrence = add_occurrence, .context = &adding });
	profile_end_recording(
		profile, session,
		period_length((struct period){ adding.first_time, adding.last_time }));
	return error;
}

int profile_take(void *profile, struct session *session)
{
	return profile_add(profile, session);
}

int profile_add_files(struct profile *profile, int argc, char **argv)
{
	return sessions_of_arguments(argc, argv, profile_take, profile);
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
		provenance_say("showing %s, the first of %u events\nchoose another with --event",
			       event->name, profile->events->len);
	return event;
}
