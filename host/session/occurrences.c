// SPDX-License-Identifier: MIT
#include "host/session/occurrences.h"

#include <string.h>

#include "core/lib/byte_order.h"
#include "host/session/deferred_chains.h"
#include "host/session/first_pass.h"
#include "host/session/machine.h"
#include "host/session/readings.h"
#include "host/symbols/intern.h"
#include "host/unwind/unwind.h"

/* One of the kernel's counters. The inherited copies of an event share its id, and count apart. */
struct counter {
	u64 id;
	u32 tid, cpu, event, member;
	u64 value;
	u64 era; /* in which the value was read */
};

DEFINE_BYTES_KEY(counter, offsetof(struct counter, value))

struct counters {
	GHashTable *table;
	u64 era;	    /* the gaps so far: in the first era, counters start at zero */
	u16 *next_member;   /* by event: the next of its group, or NO_EVENT */
	GHashTable *owners; /* id to event, where an import says */
};

DEFINE_BYTES_KEY(id, sizeof(u64))

static void learn_ids(struct counters *counters, const struct session *session, unsigned int index)
{
	g_autofree char *name = g_strdup_printf("ids/%u", index);
	struct bytes ids = session_file(session, name);

	for (size_t at = 0; at + sizeof(u64) <= ids.size; at += sizeof(u64)) {
		u64 id = load_le(ids.at + at, sizeof(id));

		g_hash_table_insert(counters->owners, g_memdup2(&id, sizeof(id)),
				    &session->events[index]);
	}
}

struct counters *counters_new(const struct session *session)
{
	struct counters *counters = g_new0(struct counters, 1);
	g_autofree u16 *last = g_new(u16, session->nr_events + 1);
	bool reads = false;

	counters->table = g_hash_table_new_full(counter_hash, counter_equal, g_free, NULL);
	counters->owners = g_hash_table_new_full(id_hash, id_equal, g_free, NULL);
	counters->next_member = g_new(u16, session->nr_events);
	memset(last, 0xff, session->nr_events * sizeof(*last));
	for (unsigned int i = session->nr_events; i--;) {
		counters->next_member[i] = last[session->events[i].leader];
		last[session->events[i].leader] = i;
		reads |= session->events[i].layout.sample_type & PERF_SAMPLE_READ;
	}
	for (unsigned int i = 0; reads && i < session->nr_events; i++)
		learn_ids(counters, session, i);
	return counters;
}

void counters_free(struct counters *counters)
{
	keep_account(-(s64)(g_hash_table_size(counters->table) * sizeof(struct counter)));
	g_hash_table_unref(counters->table);
	g_hash_table_unref(counters->owners);
	g_free(counters->next_member);
	g_free(counters);
}

void counters_forget(struct counters *counters)
{
	counters->era++;
}

/* Notes @reading. Returns false if it is not known by how much its counter has advanced. */
static bool advance(struct counters *counters, const struct occurrence *leader, unsigned int member,
		    const struct reading *reading, u64 *delta)
{
	const struct counter wanted = {
		.id = reading->id ?: leader->sample->id,
		.tid = leader->event->attr.inherit ? leader->sample->tid : 0,
		.cpu = reading->id ? 0 : leader->cpu,
		.event = reading->id ? 0 : leader->event->layout.event,
		.member = member,
	};
	struct counter *counter = g_hash_table_lookup(counters->table, &wanted);
	bool known;

	if (!counter) {
		keep_account(sizeof(wanted));
		counter = g_memdup2(&wanted, sizeof(wanted));
		g_hash_table_add(counters->table, counter);
	}
	known = counter->era == counters->era;
	/* It goes back when a new thread has taken over a tid. */
	*delta = reading->value - (reading->value < counter->value ? 0 : counter->value);
	counter->value = reading->value;
	counter->era = counters->era;
	return known;
}

static int occurrences_of_readings(struct counters *counters, const struct occurrence *leader,
				   occurrence_fn *take, void *context)
{
	const struct event *events = leader->session->events;
	bool group = leader->record->layout->read_format & PERF_FORMAT_GROUP;
	unsigned int next = group ? leader->event->leader : leader->event->layout.event;
	struct reading reading;
	int result = 0;

	for (unsigned int i = 0; !result && sample_reading(leader->record, i, &reading); i++) {
		struct occurrence occurrence = *leader;

		occurrence.event = g_hash_table_lookup(counters->owners, &reading.id);
		if (next != NO_EVENT) {
			occurrence.event = occurrence.event ?: &events[next];
			next = counters->next_member[next];
		}
		if (!advance(counters, leader, i, &reading, &occurrence.period))
			occurrence.period = occurrence.event == leader->event ? leader->period : 0;
		if (occurrence.event && occurrence.period)
			result = take(context, &occurrence);
	}
	return result;
}

static const struct task *task_of(struct session *session, const struct record *record)
{
	if (!(record->layout->sample_type & PERF_SAMPLE_TID))
		return session_task(session, UNKNOWN_ID, UNKNOWN_ID);
	/* ftrace's buffer has only the tid. */
	return session_task(
		session, record->event->flags & NOTE_EVENT_FTRACE ? UNKNOWN_ID : record->sample.pid,
		record->sample.tid);
}

int occurrences_of_sample(struct session *session, struct counters *counters,
			  const struct record *record, u64 thinning, occurrence_fn *take,
			  void *context)
{
	const struct event *event = record->event;
	u32 fields = record->layout->sample_type;
	struct occurrence occurrence = {
		.session = session,
		.record = record,
		.sample = &record->sample,
		.event = event,
		.task = task_of(session, record),
		.time = session->time,
		.cpu = fields & PERF_SAMPLE_CPU ? record->sample.cpu : UNKNOWN_ID,
		.count = event->flags & NOTE_EVENT_PROFILE ? thinning : 1,
		.period = record->sample.period,
	};

	if (!(fields & PERF_SAMPLE_PERIOD))
		occurrence.period = event->attr.freq ? 1 : max(event->attr.sample_period, 1);
	occurrence.period *= occurrence.count;
	if (fields & PERF_SAMPLE_READ)
		return occurrences_of_readings(counters, &occurrence, take, context);
	return take(context, &occurrence);
}

const struct stack *occurrence_exact_stack(const struct occurrence *occurrence)
{
	struct session *session = occurrence->session;
	const struct scene scene = {
		.kernel = session->machine->kernel,
		.space = *process_space(session, occurrence->task->pid),
		.abi = session->machine->abi,
		.deferred = deferred_chain_of(session->first_pass->deferred_chains,
					      occurrence->sample),
	};

	return unwind_sample(&scene, occurrence->record);
}

const struct stack *occurrence_stack(const struct occurrence *occurrence)
{
	static struct stack *plain;
	const struct stack *exact = occurrence_exact_stack(occurrence);

	if (!plain)
		plain = g_malloc(sizeof(*plain) + STACK_DEPTH_MAX * sizeof(const struct frame *));
	*plain = *exact;
	for (unsigned int i = 0; i < exact->depth; i++)
		plain->frames[i] = exact->frames[i]->plain;
	return stack_intern(plain);
}
