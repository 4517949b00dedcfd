// SPDX-License-Identifier: MIT
/* A sample tells of the time before it, and a later one may tell of the same again. */
#include "host/sched/wait_samples.h"

#include "host/sched/task_states.h"
#include "host/symbols/intern.h"

/* A loss is noticed only at its end, so one may reach back over others. */
static int take_gap(void *context, const struct record *record)
{
	GArray *gaps = context;
	size_t size;
	const struct note *note = record->type == NOTE_WAIT_GAP ? note_of(record, &size) : NULL;
	struct period gap;

	if (!note)
		return 0;
	gap = (struct period){ note->a, note->b };
	while (gaps->len && g_array_index(gaps, struct period, gaps->len - 1).last >= gap.first) {
		const struct period *before = &g_array_index(gaps, struct period, gaps->len - 1);

		gap = (struct period){ min(gap.first, before->first), max(gap.last, before->last) };
		g_array_set_size(gaps, gaps->len - 1);
	}
	g_array_append_val(gaps, gap);
	return 0;
}

int wait_gaps_read(struct scheduler *sched)
{
	if (!sched->session->totals.gaps)
		return 0;
	return session_replay(sched->session,
			      &(struct replay){ .record = take_gap, .context = sched->gaps });
}

/* The device starts afresh after a gap, so only the end of a sample's time can lie in one. */
static u64 known_until(struct scheduler *sched, u64 time)
{
	for (; sched->next_gap < sched->gaps->len; sched->next_gap++) {
		const struct period *gap = &g_array_index(sched->gaps, struct period,
							  sched->next_gap);

		if (gap->last >= time)
			return min(gap->first, time);
	}
	return time;
}

static u64 before(u64 time, u64 microseconds)
{
	return time - min(microseconds, time / NSEC_PER_USEC) * NSEC_PER_USEC;
}

static struct sched_actor actor(struct scheduler *sched, const char *comm, u32 tid, s32 prio)
{
	const char *name = printable(comm, COMM_SIZE);

	if (!*name)
		name = tid ? session_task(sched->session, UNKNOWN_ID, tid)->comm :
			     printable(SOME_INTERRUPT, SIZE_MAX);
	return (struct sched_actor){ name, tid, prio };
}

static struct active_details active_of(const struct wait_entry *entry)
{
	u32 asleep = min(entry->short_asleep, entry->active);
	u32 runnable = min(entry->short_runnable, entry->active - asleep);
	u32 interrupts = min(entry->irq, entry->active - asleep - runnable);

	return (struct active_details){ asleep * NSEC_PER_USEC, runnable * NSEC_PER_USEC,
					interrupts * NSEC_PER_USEC, entry->nr_short,
					entry->irq_name[0] ? printable(entry->irq_name, COMM_SIZE) :
							     NULL };
}

static struct wait_details wait_of(struct scheduler *sched, const struct occurrence *occurrence,
				   const struct wait_entry *entry)
{
	struct wait_details wait = {
		.is_open = entry->flags & WAIT_OPEN,
		.is_unseen = entry->flags & WAIT_UNSEEN,
		.is_sampled = entry->flags & WAIT_SAMPLED,
	};

	if (sched->sums_stacks && occurrence->sample->chain.nr)
		wait.stack = occurrence_stack(occurrence);
	if (entry->flags & WAIT_WOKEN)
		wait.waker = actor(sched, entry->waker_comm, entry->waker_pid, WAIT_NO_PRIO);
	if (entry->holder_pid && entry->runnable) {
		wait.holder = actor(sched, entry->holder_comm, entry->holder_pid,
				    entry->holder_prio);
		wait.held = (double)min(entry->held, entry->runnable) / (double)entry->runnable;
	}
	return wait;
}

/* Gives what is new of a state that lasted for @period, and was left for @next. */
static void pass_through(struct scheduler *sched, struct sched_task *task, enum task_state state,
			 struct period period, u64 limit, enum task_state next)
{
	struct period new = period_overlap(period, (struct period){ task->told_until, limit });

	if (!period_length(new))
		return;
	if (state == TASK_RUNNING)
		task->active = active_share(task->active, period_length(new),
					    period_length(period));
	else if (task->wait.stack)
		task->off = task_off_cpu_at(task, task->wait.stack);
	task->state = state;
	task->since = new.first;
	task->cpu = UNKNOWN_ID;
	task->told_until = new.last;
	task_enter(sched, task, next, UNKNOWN_ID, new.last);
}

static void tell(struct scheduler *sched, struct sched_task *task,
		 const struct occurrence *occurrence, const struct wait_entry *entry)
{
	u64 end = occurrence->time - occurrence->time % NSEC_PER_USEC;
	u64 woken = before(end, entry->runnable), left = before(woken, entry->asleep);
	u64 limit = known_until(sched, occurrence->time);
	enum task_state asleep = entry->flags & WAIT_BLOCKED ? TASK_BLOCKED : TASK_ASLEEP;
	enum task_state runnable = entry->flags & WAIT_PREEMPTED ? TASK_PREEMPTED : TASK_WOKEN;
	enum task_state next;

	task->prio = entry->prio;
	task->active = active_of(entry);
	task->wait = wait_of(sched, occurrence, entry);
	task->wait.began = left;
	task->wait.is_open |= limit < end;
	if (limit < woken)
		task->wait.waker.name = NULL;
	if (limit < end)
		task->wait.holder.name = NULL;
	task->waker = task->wait.waker.name ?: SOME_INTERRUPT;
	next = task->wait.is_open ? TASK_UNKNOWN : TASK_RUNNING;

	pass_through(sched, task, TASK_RUNNING,
		     (struct period){ before(left, entry->active), left }, limit,
		     left < end ? asleep : TASK_UNKNOWN);
	pass_through(sched, task, asleep, (struct period){ left, woken }, limit,
		     woken < end ? TASK_WOKEN : next);
	pass_through(sched, task, runnable, (struct period){ woken, end }, limit, next);

	/* The state counts only if the recording ends in it. */
	task->state = TASK_UNKNOWN;
	if (entry->flags & WAIT_OPEN && limit >= end)
		task->state = woken < end ? runnable : asleep;
	task->since = max(end, task->told_until);
	task->off = NULL;
}

void on_wait_sample(struct scheduler *sched, const struct occurrence *occurrence)
{
	struct sched_task *task = task_seen(sched, occurrence->task->tid, (struct bytes){ 0 });
	struct bytes raw = occurrence->sample->raw;
	struct wait_entry entry;

	if (!task || raw.size < WAIT_ENTRY_SIZE)
		return;
	memcpy(&entry, raw.at, WAIT_ENTRY_SIZE);
	sched->saw_wakeups = sched->saw_stacks = true;
	tell(sched, task, occurrence, &entry);
	if (entry.flags & WAIT_EXITED) {
		task->state = TASK_DEAD;
		task->end = task->end ?: task->since;
	}
}
