// SPDX-License-Identifier: MIT
#include "host/sched/wall.h"

#include "core/lib/message.h"
#include "host/sched/wait_kind.h"
#include "host/symbols/intern.h"

/* Time of which only the sum is exact, and the samples that say where it went. */
struct sampled_time {
	u64 time;
	struct profile_event *samples;
};

struct wall_task {
	struct profile_entry key; /* as of its last interval */
	struct sampled_time running, short_waits;
	const struct sched_task *last;
	u64 last_end, losses;
};

struct wall {
	struct scheduler sched;
	struct profile *profile;
	struct profile_event *event;
	const struct event *sampled;
	const struct tag_set *tags; /* NULL unless they are among the profile's keys */
	GHashTable *tasks;	    /* by tid */
	struct period seen;
};

/* @stack, which may be NULL, without the scheduler's core and with "[KIND]" as its leaf. */
static const struct stack *ending_in(const struct stack *stack, enum time_kind kind)
{
	static const struct object nowhere = { "[wall]", "[wall]", NULL, OBJECT_NONE };
	unsigned int first = stack ? stack_past_scheduler(stack) : 0;
	unsigned int kept = stack ? min(stack->depth - first, STACK_DEPTH_MAX - 1) : 0;
	g_autofree struct stack *made =
		g_malloc0(sizeof(*made) + (kept + 1) * sizeof(const struct frame *));
	g_autofree char *name = g_strdup_printf("[%s]", time_kind_names[kind]);

	made->depth = kept + 1;
	made->end = stack ? stack->end : STACK_WHOLE;
	made->frames[0] =
		frame_intern(&(struct frame){ printable(name, SIZE_MAX), &nowhere })->plain;
	for (unsigned int i = 0; i < kept; i++)
		made->frames[i + 1] = stack->frames[first + i];
	return stack_intern(made);
}

static void add(struct profile_event *event, struct profile_entry entry, const struct stack *stack,
		enum time_kind kind, u64 time)
{
	if (!time)
		return;
	entry.stack = ending_in(stack, kind);
	entry.samples = 1;
	entry.period = time;
	profile_event_add(event, &entry);
}

static struct wall_task *task_of(struct wall *wall, u32 tid)
{
	struct wall_task *task = g_hash_table_lookup(wall->tasks, GUINT_TO_POINTER(tid));

	if (!task) {
		task = g_new0(struct wall_task, 1);
		task->running.samples = profile_event_new(NULL);
		task->short_waits.samples = profile_event_new(NULL);
		g_hash_table_insert(wall->tasks, GUINT_TO_POINTER(tid), task);
	}
	return task;
}

/* Between the windows of triggers, nothing was meant to be known. */
static void add_lost(struct wall *wall, struct wall_task *task, const struct sched_interval *next)
{
	if (task->last == next->task && task->losses != wall->sched.losses &&
	    next->start > task->last_end && !wall->sched.session->firings->len)
		add(wall->event, task->key, NULL, TIME_LOST, next->start - task->last_end);
	task->last = next->task;
	task->last_end = next->end;
	if (!next->wait.is_open)
		task->losses = wall->sched.losses;
}

static void take_interval(void *context, const struct sched_interval *interval)
{
	struct wall *wall = context;
	const struct sched_task *of = interval->task;
	const struct active_details *active = &interval->active;
	struct wall_task *task = task_of(wall, of->tid);
	u64 length = interval->end - interval->start;
	enum time_kind kind;

	task->key = profile_key_of_task(wall->profile, &(struct task){ of->pid, of->tid, of->comm },
					interval->cpu);
	task->key.tags = wall->tags;
	add_lost(wall, task, interval);
	period_widen(&wall->seen, interval->start);
	period_widen(&wall->seen, interval->end);
	if (interval->state == TASK_RUNNING) {
		task->running.time += active_running(active, length);
		task->short_waits.time += active->short_asleep;
		add(wall->event, task->key, NULL, TIME_RUNNABLE, active->short_runnable);
		add(wall->event, task->key, NULL, TIME_INTERRUPTS, active->interrupts);
		return;
	}
	kind = wait_kind(interval);
	if (interval->wait.is_sampled && kind != TIME_RUNNABLE) {
		task->short_waits.time += length;
		add(task->short_waits.samples, task->key, interval->wait.stack, kind, !!length);
	} else {
		add(wall->event, task->key, interval->wait.stack, kind, length);
	}
}

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct wall *wall = context;
	struct profile_entry entry;

	if (!occurrence->wanted || !(occurrence->event->flags & NOTE_EVENT_PROFILE) ||
	    occurrence->session->in_logbook)
		return 0;
	wall->sampled = wall->sampled ?: occurrence->event;
	if (occurrence->event != wall->sampled)
		return 0;
	entry = profile_entry_of(wall->profile, occurrence);
	entry.tags = wall->tags;
	profile_event_add(task_of(wall, occurrence->task->tid)->running.samples, &entry);
	return 0;
}

static void share_out(struct wall *wall, const struct wall_task *task, struct sampled_time *whole,
		      enum time_kind kind)
{
	u64 time = whole->time, weight = whole->samples->period;

	for (unsigned int i = 0; time && weight; i++) {
		struct profile_entry entry =
			*(struct profile_entry *)whole->samples->entries->pdata[i];
		u64 share = (u64)((long double)entry.period / weight * time);

		weight -= entry.period;
		time -= share;
		entry.period = share;
		profile_event_add(wall->event, &entry);
	}
	add(wall->event, task->key, NULL, kind, time);
	profile_event_free(whole->samples);
}

static int by_tid(const void *a, const void *b)
{
	return compare(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

int session_require_waits(const struct session *session)
{
	if (session_has_waits(session) || session_has_switches(session))
		return 0;
	return fail(ENODATA, "%s does not say when its tasks waited\nrecord with --off-cpu",
		    session->path);
}

int wall_take(void *profile, struct session *session)
{
	g_autoptr(GHashTable) tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GList) tids = NULL;
	struct wall wall = { { .sums_stacks = true, .prefers_waits = true }, profile };
	int error = session_require_waits(session);

	if (error)
		return error;
	wall.tasks = tasks;
	wall.tags = wall.profile->keys & PROFILE_TAGS ? session_tags(session) : NULL;
	wall.event = profile_event_named(profile, printable(WALL_EVENT, SIZE_MAX));
	wall.event->nanoseconds = true;
	error = scheduler_replay(
		&wall.sched, session,
		&(struct sched_observer){ NULL, take_occurrence, take_interval, &wall });
	if (wall.sampled)
		profile_event_learn(wall.event, session, wall.sampled);
	tids = g_list_sort(g_hash_table_get_keys(tasks), by_tid);
	for (const GList *tid = tids; tid; tid = tid->next) {
		struct wall_task *task = g_hash_table_lookup(tasks, tid->data);

		share_out(&wall, task, &task->running, TIME_RUNNING);
		share_out(&wall, task, &task->short_waits, TIME_SHORT);
	}
	wall.event->nr_recordings += !!wall.seen.last;
	wall.event->kept = wall.event->samples;
	profile_end_recording(profile, session, period_length(wall.seen));
	scheduler_clear(&wall.sched);
	return error;
}
