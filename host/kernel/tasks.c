// SPDX-License-Identifier: MIT
/* A state machine for each task, driven by the scheduler's events. */
#include <stdlib.h>
#include <string.h>

#include "core/ftrace/clock.h"
#include "core/tracepoint/tracepoint.h"
#include "host/kernel/tasks.h"

/* Of prev_state. The bit that marks a preemption has moved between versions, always above these. */
#define STATE_BITS	0xff
#define STATE_EXIT_BITS 0x30

static u64 number(const struct hit *hit, const char *name)
{
	return tracepoint_number(tracepoint_field(hit->event->layout.tracepoint, name),
				 hit->sample->raw);
}

static const char *text(const struct hit *hit, const char *name)
{
	const struct tracepoint_field *field = tracepoint_field(hit->event->layout.tracepoint,
								name);
	struct bytes bytes = tracepoint_text(field, hit->sample->raw);

	return bytes.size ? printable((const char *)bytes.at, bytes.size) : NULL;
}

static struct sched_task *new_task(struct sched_tasks *tasks, u32 tid)
{
	struct sched_task *task = g_new0(struct sched_task, 1);

	task->pid = task->tid = tid;
	task->start = tasks->session->time;
	g_ptr_array_add(tasks->all, task);
	g_hash_table_insert(tasks->by_tid, GUINT_TO_POINTER(tid), task);
	return task;
}

/* NULL for an idle task. @comm may be NULL. */
static struct sched_task *find_task(struct sched_tasks *tasks, u32 tid, const char *comm)
{
	struct sched_task *task = g_hash_table_lookup(tasks->by_tid, GUINT_TO_POINTER(tid));
	const struct task *known;

	if (!tid || tid == UNKNOWN_ID)
		return NULL;
	if (!task || task->state == TASK_DEAD)
		task = new_task(tasks, tid);
	known = session_task(tasks->session, UNKNOWN_ID, tid);
	if (known->pid != UNKNOWN_ID)
		task->pid = known->pid;
	task->comm = comm ?: task->comm ?: known->comm;
	if (task->losses != tasks->losses) {
		task->losses = tasks->losses;
		task->state = TASK_UNKNOWN;
		task->off = NULL;
	}
	return task;
}

u64 sched_tasks_span(const struct sched_tasks *tasks, u64 from, u64 to)
{
	return time_to_buffer(max(from, to), tasks->boot_offset) -
	       time_to_buffer(from, tasks->boot_offset);
}

/* The part of the span up to @now that the filters admit, or NEVER if they admit none. */
static u64 admitted_span(const struct sched_tasks *tasks, const struct sched_task *task, u64 now)
{
	struct task named = { task->pid, task->tid, task->comm, true };
	u64 first, last;

	filter_time_range(tasks->session, &first, &last);
	first = max(first, task->state == TASK_UNKNOWN ? now : task->since);
	last = min(last, now);
	return first <= last && filter_admits(tasks->session, first, &named, task->cpu) ?
		       sched_tasks_span(tasks, first, last) :
		       NEVER;
}

static void enter(struct sched_tasks *tasks, struct sched_task *task, enum task_state state,
		  u32 cpu)
{
	u64 now = tasks->session->time, span;

	if (state == TASK_RUNNING || task->state == TASK_UNKNOWN)
		task->cpu = cpu;
	span = admitted_span(tasks, task, now);
	if (span != NEVER) {
		task->shown = true;
		task->time[task->state] += span;
		task->switches += task->state == TASK_RUNNING && state != TASK_UNKNOWN;
		if (task->off)
			task->off->time += span;
		if (task->off && state == TASK_RUNNING)
			task->off->count++;
		if (task->state == TASK_WOKEN && state == TASK_RUNNING) {
			task->wakeups++;
			if (span >= task->worst_wakeup) {
				task->worst_wakeup = span;
				task->worst_wakeup_time = task->since;
			}
		}
	}
	if (state != TASK_WOKEN)
		task->off = NULL;
	task->state = state;
	task->since = now;
}

static void switch_in(struct sched_tasks *tasks, struct sched_task *task, u32 cpu)
{
	if (task && task->state != TASK_RUNNING)
		enter(tasks, task, TASK_RUNNING, cpu);
}

static struct off_cpu *off_cpu_at(struct sched_task *task, const struct stack *stack)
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

static void on_switch(struct sched_tasks *tasks, const struct hit *hit)
{
	struct sched_task *prev = find_task(tasks, number(hit, "prev_pid"), text(hit, "prev_comm"));
	u64 bits = number(hit, "prev_state") & STATE_BITS;
	enum task_state state = bits ? TASK_ASLEEP : TASK_PREEMPTED;

	if (prev) {
		/* It has run since, for a time that is not known. */
		if (prev->state != TASK_RUNNING && prev->state != TASK_UNKNOWN) {
			tasks->unseen_starts++;
			prev->state = TASK_UNKNOWN;
		}
		enter(tasks, prev, bits & STATE_EXIT_BITS ? TASK_DEAD : state, hit->cpu);
		if (prev->state == TASK_DEAD) {
			prev->end = prev->end ?: hit->time;
		} else if (hit->sample->chain.nr || hit->sample->stack.size) {
			prev->off = off_cpu_at(prev, hit_stack(hit));
			tasks->saw_stacks = true;
		}
	}
	switch_in(tasks, find_task(tasks, number(hit, "next_pid"), text(hit, "next_comm")),
		  hit->cpu);
}

/* Both sched_waking and sched_wakeup come here, and the earlier counts. */
static void on_wakeup(struct sched_tasks *tasks, const struct hit *hit)
{
	struct sched_task *task = find_task(tasks, number(hit, "pid"), text(hit, "comm"));

	tasks->saw_wakeups = true;
	if (task && (task->state == TASK_ASLEEP || task->state == TASK_UNKNOWN))
		enter(tasks, task, TASK_WOKEN, number(hit, "target_cpu"));
}

static void on_fork(struct sched_tasks *tasks, const struct hit *hit)
{
	u32 tid = number(hit, "child_pid");
	struct sched_task *task;

	g_hash_table_remove(tasks->by_tid, GUINT_TO_POINTER(tid));
	task = find_task(tasks, tid, text(hit, "child_comm"));
	if (task) {
		task->parent = number(hit, "parent_pid");
		task->forked = true;
		enter(tasks, task, TASK_UNKNOWN, hit->cpu);
	}
}

static void on_exec(struct sched_tasks *tasks, const struct hit *hit)
{
	struct sched_task *task = find_task(tasks, number(hit, "pid"), NULL);

	if (task)
		task->program = text(hit, "filename");
	switch_in(tasks, task, hit->cpu);
}

static void on_exit_event(struct sched_tasks *tasks, const struct hit *hit)
{
	struct sched_task *task = find_task(tasks, number(hit, "pid"), text(hit, "comm"));

	if (task)
		task->end = hit->time;
}

static const struct {
	const char *event;
	void (*handle)(struct sched_tasks *tasks, const struct hit *hit);
} handlers[] = {
	{ SCHED_SWITCH, on_switch },
	{ "sched:sched_waking", on_wakeup },
	{ "sched:sched_wakeup", on_wakeup },
	{ "sched:sched_wakeup_new", on_wakeup },
	{ "sched:sched_process_fork", on_fork },
	{ "sched:sched_process_exec", on_exec },
	{ "sched:sched_process_exit", on_exit_event },
};

static int take_hit(void *context, const struct hit *hit)
{
	struct sched_tasks *tasks = context;
	/* One task's events start another's spans, so only the gate may keep a hit from them. */
	bool gated = !hit->wanted && filter_admits(hit->session, hit->time, hit->task, hit->cpu);

	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++) {
		if (strcmp(hit->event->name, handlers[i].event))
			continue;
		if (!gated)
			handlers[i].handle(tasks, hit);
		else if (handlers[i].handle == on_switch)
			tasks->losses++;
	}
	return tasks->hit ? tasks->hit(tasks->context, hit) : 0;
}

/* In a recording of tasks and not of CPUs, only these tell when a task gets the CPU back. */
static void on_switch_record(struct sched_tasks *tasks, const struct record *record)
{
	u32 tid = record->sample.tid;
	u32 cpu = record->layout->sample_type & PERF_SAMPLE_CPU ? record->sample.cpu : UNKNOWN_ID;
	struct sched_task *task = g_hash_table_lookup(tasks->by_tid, GUINT_TO_POINTER(tid));
	bool preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		switch_in(tasks, find_task(tasks, tid, NULL), cpu);
	else if (task && task->state == TASK_RUNNING)
		enter(tasks, find_task(tasks, tid, NULL), preempted ? TASK_PREEMPTED : TASK_ASLEEP,
		      cpu);
}

static int take_record(void *context, const struct record *record)
{
	struct sched_tasks *tasks = context;
	const struct note *note = NULL;
	size_t size;

	if (record->type == NOTE_LOSS)
		note = note_of(record, &size);
	if ((note && note->b != LOSS_NAMES) || record->type == PERF_RECORD_LOST)
		tasks->losses++;
	else if (record->layout && (record->type == PERF_RECORD_SWITCH ||
				    record->type == PERF_RECORD_SWITCH_CPU_WIDE))
		on_switch_record(tasks, record);
	return 0;
}

static void free_task(void *pointer)
{
	struct sched_task *task = pointer;

	g_clear_pointer(&task->off_cpu, g_hash_table_unref);
	g_free(task);
}

int sched_tasks_add(struct sched_tasks *tasks, struct session *session,
		    int (*hit)(void *context, const struct hit *hit), void *context)
{
	g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
	struct replay replay = {
		.record = take_record,
		.hit = take_hit,
		.context = tasks,
		.unwanted_hits = true,
	};
	unsigned int first;
	int error;

	if (!tasks->all)
		tasks->all = g_ptr_array_new_with_free_func(free_task);
	first = tasks->all->len;
	tasks->session = session;
	tasks->boot_offset = strtoll(session_fact(session, BOOT_OFFSET_FACT) ?: "0", NULL, 10);
	tasks->by_tid = by_tid;
	tasks->hit = hit;
	tasks->context = context;
	error = session_replay(session, &replay);

	/* What still runs has done so up to the last sample. */
	session->time = session->totals.last_time;
	for (unsigned int i = first; i < tasks->all->len; i++) {
		struct sched_task *task = tasks->all->pdata[i];

		if (task->state == TASK_RUNNING && task->losses == tasks->losses && !task->end &&
		    !tasks->unseen_starts)
			enter(tasks, task, TASK_UNKNOWN, task->cpu);
	}
	return error;
}

void sched_tasks_clear(struct sched_tasks *tasks)
{
	g_clear_pointer(&tasks->all, g_ptr_array_unref);
}

u64 sched_tasks_cpu_time(const struct sched_tasks *tasks, u32 tid)
{
	const struct sched_task *task = g_hash_table_lookup(tasks->by_tid, GUINT_TO_POINTER(tid));

	if (!task || task->state != TASK_RUNNING || task->losses != tasks->losses)
		return NEVER;
	return task->time[TASK_RUNNING] +
	       sched_tasks_span(tasks, task->since, tasks->session->time);
}
