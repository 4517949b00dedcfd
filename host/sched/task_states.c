// SPDX-License-Identifier: MIT
#include "host/sched/task_states.h"

#include "core/ftrace/trace_clock.h"

u64 scheduler_span(const struct scheduler *sched, u64 from, u64 to)
{
	return time_to_buffer(max(from, to), sched->boot_offset) -
	       time_to_buffer(from, sched->boot_offset);
}

/* Cuts @interval to the filters. A sample of --off-cpu may reach back beyond the recording. */
static bool admit(const struct scheduler *sched, struct sched_interval *interval)
{
	const struct sched_task *task = interval->task;
	struct task named = { task->pid, task->tid, task->comm, true };
	u64 length = interval->end - interval->start, first, last;

	filter_time_range(sched->session, &first, &last);
	if (sched->reads_waits)
		first = max(first, sched->session->extent.first);
	interval->start = max(interval->start, first);
	interval->end = min(interval->end, last);
	if (interval->start > interval->end)
		return false;
	interval->active = active_share(interval->active, interval->end - interval->start, length);
	return filter_admits(sched->session, interval->start, &named, task->cpu);
}

/* Gives the observer the task's state up to @end. Returns the span that it got, or NEVER. */
static u64 end_interval(struct scheduler *sched, struct sched_task *task, u64 end)
{
	struct sched_interval interval = {
		task, task->state, task->state == TASK_UNKNOWN ? end : task->since,
		end,  task->cpu,   task->waker,
	};
	const struct active_details *active = &interval.active;

	if (task->state == TASK_RUNNING)
		interval.active = task->active;
	interval.wait = task->wait;
	if (interval.start > interval.end || (!sched->unfiltered && !admit(sched, &interval)))
		return NEVER;
	if (task->state != TASK_UNKNOWN && sched->observer->interval)
		sched->observer->interval(sched->observer->context, &interval);
	task->time[TASK_ASLEEP] += active->short_asleep;
	task->time[TASK_PREEMPTED] += active->short_runnable;
	return scheduler_span(sched, interval.start, interval.end) - active->short_asleep -
	       active->short_runnable;
}

static void add_to_sums(struct sched_task *task, enum task_state next, u64 span)
{
	task->shown = true;
	task->time[task->state] += span;
	task->switches += task->state == TASK_RUNNING && next != TASK_UNKNOWN;
	if (task->off) {
		task->off->time += span;
		task->off->count += next == TASK_RUNNING;
	}
	if (task->state != TASK_WOKEN || next != TASK_RUNNING)
		return;
	task->wakeups++;
	if (span >= task->worst_wakeup) {
		task->worst_wakeup = span;
		task->worst_wakeup_time = task->since;
	}
}

void task_enter(struct scheduler *sched, struct sched_task *task, enum task_state state, u32 cpu,
		u64 time)
{
	u64 span;

	if (state == TASK_RUNNING || task->state == TASK_UNKNOWN)
		task->cpu = cpu;
	span = end_interval(sched, task, time);
	if (span != NEVER)
		add_to_sums(task, state, span);
	if (state != TASK_WOKEN)
		task->off = NULL;
	task->state = state;
	task->since = time;
}

/*
 * The end of the task's state was not seen, so its interval is dropped. But a task's own events
 * end with its exit, ahead of its last switch, so that run counts up to there.
 */
static void forget_state(struct scheduler *sched, struct sched_task *task)
{
	if (task->state == TASK_RUNNING && task->exiting_at > task->since)
		task_enter(sched, task, TASK_UNKNOWN, task->cpu, task->exiting_at);
	task->state = TASK_UNKNOWN;
	task->off = NULL;
}

struct sched_task *task_known(const struct scheduler *sched, u32 tid)
{
	struct sched_task *task = g_hash_table_lookup(sched->by_tid, GUINT_TO_POINTER(tid));

	return task && task->state != TASK_DEAD ? task : NULL;
}

struct off_cpu *task_off_cpu_at(struct sched_task *task, const struct stack *stack)
{
	struct off_cpu *off;

	if (!task->off_cpu)
		task->off_cpu = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	off = g_hash_table_lookup(task->off_cpu, stack);
	if (!off) {
		off = g_new0(struct off_cpu, 1);
		off->stack = stack;
		g_hash_table_insert(task->off_cpu, (void *)stack, off);
	}
	return off;
}

bool task_was_seen(const struct scheduler *sched, u32 tid)
{
	for (unsigned int i = 0; i < sched->tasks->len; i++)
		if (((const struct sched_task *)sched->tasks->pdata[i])->tid == tid)
			return true;
	return false;
}

static struct sched_task *new_task(struct scheduler *sched, u32 tid)
{
	struct sched_task *task = g_new0(struct sched_task, 1);

	task->pid = task->tid = tid;
	task->prio = WAIT_NO_PRIO;
	task->start = sched->session->time;
	g_ptr_array_add(sched->tasks, task);
	g_hash_table_insert(sched->by_tid, GUINT_TO_POINTER(tid), task);
	return task;
}

struct sched_task *task_seen(struct scheduler *sched, u32 tid, struct bytes comm)
{
	struct sched_task *task;
	const struct task *known;

	if (!tid || tid == UNKNOWN_ID)
		return NULL;
	task = task_known(sched, tid) ?: new_task(sched, tid);
	session_suggest_comm(sched->session, tid, (const char *)comm.at, comm.size);
	known = session_task(sched->session, UNKNOWN_ID, tid);
	if (known->pid != UNKNOWN_ID)
		task->pid = known->pid;
	if (comm.size)
		task->comm = printable((const char *)comm.at, comm.size);
	else if (!task->comm || (known->named && known->comm != task->session_comm))
		task->comm = known->comm;
	task->session_comm = known->comm;
	if (task->losses != sched->losses) {
		task->losses = sched->losses;
		forget_state(sched, task);
	}
	return task;
}

void task_retire(struct scheduler *sched, u32 tid)
{
	struct sched_task *old = task_known(sched, tid);

	if (old) {
		forget_state(sched, old);
		old->last_seen = old->end ? 0 : max(old->since, old->start);
	}
	g_hash_table_remove(sched->by_tid, GUINT_TO_POINTER(tid));
}

/* @task is seen on @cpu, so any other that was thought to run there has left unseen. */
static void claim_cpu(struct scheduler *sched, struct sched_task *task, u32 cpu)
{
	struct sched_task *other = g_hash_table_lookup(sched->by_cpu, GUINT_TO_POINTER(cpu));

	if (cpu == UNKNOWN_ID)
		return;
	if (other && other != task && other->state == TASK_RUNNING && other->cpu == cpu) {
		sched->unseen_ends += other->losses == sched->losses;
		forget_state(sched, other);
	}
	if (task && task->state == TASK_RUNNING && task->cpu != cpu && task->cpu != UNKNOWN_ID) {
		sched->unseen_ends++;
		forget_state(sched, task);
	}
	g_hash_table_insert(sched->by_cpu, GUINT_TO_POINTER(cpu), task);
}

void task_switch_in(struct scheduler *sched, struct sched_task *task, u32 cpu)
{
	claim_cpu(sched, task, cpu);
	if (task && task->state != TASK_RUNNING)
		task_enter(sched, task, TASK_RUNNING, cpu, sched->session->time);
}

void task_switch_out(struct scheduler *sched, struct sched_task *task, enum task_state state,
		     u32 cpu)
{
	claim_cpu(sched, task, cpu);
	if (!task)
		return;
	/* It has run since, for a time that is not known. */
	if (task->state != TASK_RUNNING && task->state != TASK_UNKNOWN) {
		sched->unseen_starts++;
		forget_state(sched, task);
	}
	task->is_traced = true;
	task_enter(sched, task, state, cpu, sched->session->time);
	task->wait = (struct wait_details){ task->since };
	if (state == TASK_DEAD)
		task->end = task->end ?: task->since;
}

/* Whether the end of the task's state would be in the recording, had it come. */
static bool outlasts_recording(const struct scheduler *sched, const struct sched_task *task)
{
	/* At a clean end, and at that of a window, the device has written every wait. */
	if (sched->reads_waits)
		return task->losses == sched->losses && !sched->session->totals.complete &&
		       !sched->session->firings->len;
	if (sched->silent_cpus && task->state != TASK_RUNNING)
		return false;
	return sched->has_switches && task->losses == sched->losses && !task->end &&
	       !sched->unseen_starts && (task->is_traced || !sched->unseen_ends);
}

void task_finish(struct scheduler *sched, struct sched_task *task)
{
	u64 end = sched->session->totals.last_time;

	if (!task->end && task->losses != sched->losses)
		task->last_seen = max(task->since, task->start);
	if (task->state == TASK_UNKNOWN || task->state == TASK_DEAD)
		return;
	task->wait.is_open = true;
	if (!outlasts_recording(sched, task))
		forget_state(sched, task);
	else if (task->state == TASK_RUNNING)
		task_enter(sched, task, TASK_UNKNOWN, task->cpu, end);
	else
		end_interval(sched, task, end);
}

u64 scheduler_cpu_time(const struct scheduler *sched, u32 tid)
{
	const struct sched_task *task = task_known(sched, tid);

	if (!task || task->state != TASK_RUNNING || task->losses != sched->losses)
		return NEVER;
	return task->time[TASK_RUNNING] + scheduler_span(sched, task->since, sched->session->time);
}
