// SPDX-License-Identifier: MIT
/* Which of the scheduler's events and records moves which task to which state. */
#include "host/sched/scheduler.h"

#include <stdlib.h>
#include <string.h>

#include "core/ftrace/trace_clock.h"
#include "host/sched/task_states.h"
#include "host/sched/wait_samples.h"
#include "host/tracepoints/tep.h"
#include "host/tracepoints/tracepoint_samples.h"

static struct sched_task *task_of_tid(struct scheduler *sched, u32 tid)
{
	return task_seen(sched, tid, (struct bytes){ 0 });
}

static struct sched_task *task_in_payload(struct scheduler *sched,
					  const struct occurrence *occurrence,
					  const char *tid_field, const char *comm_field)
{
	return task_seen(sched, occurrence_number(occurrence, tid_field),
			 occurrence_text(occurrence, comm_field));
}

static void on_switch(struct scheduler *sched, const struct occurrence *occurrence)
{
	struct sched_task *prev = task_in_payload(sched, occurrence, "prev_pid", "prev_comm");
	enum task_state state = prev_state_decode(&sched->state_bits,
						  occurrence_number(occurrence, "prev_state"));
	const struct sample *sample = occurrence->sample;
	u32 cpu = occurrence->cpu;
	void *last;

	sched->in_step =
		cpu == UNKNOWN_ID ||
		(g_hash_table_lookup_extended(sched->by_cpu, GUINT_TO_POINTER(cpu), NULL, &last) &&
		 last == prev && (!prev || prev->state == TASK_RUNNING));
	if (prev)
		prev->prio = (s32)occurrence_number(occurrence, "prev_prio");
	task_switch_out(sched, prev, state, cpu);
	if (prev && state != TASK_DEAD && sched->sums_stacks &&
	    (sample->chain.nr || sample->stack.size)) {
		prev->wait.stack = occurrence_stack(occurrence);
		prev->off = task_off_cpu_at(prev, prev->wait.stack);
		sched->saw_stacks = true;
	}
	task_switch_in(sched, task_in_payload(sched, occurrence, "next_pid", "next_comm"), cpu);
}

/* sched_wakeup may come from the CPU of the task that wakes, and not from its waker. */
static struct sched_actor waker_of(const struct occurrence *occurrence)
{
	const struct task *current = occurrence->task;

	if (!strcmp(occurrence->event->name, "sched:sched_wakeup"))
		return (struct sched_actor){ 0 };
	if (!current->tid || occurrence_number(occurrence, "common_flags") & TRACE_IN_INTERRUPT)
		return (struct sched_actor){ printable(SOME_INTERRUPT, SIZE_MAX), 0, WAIT_NO_PRIO };
	return (struct sched_actor){ current->comm, current->tid, WAIT_NO_PRIO };
}

/* Both sched_waking and sched_wakeup come here, and the earlier counts. */
static void on_wakeup(struct scheduler *sched, const struct occurrence *occurrence)
{
	struct sched_task *task = task_in_payload(sched, occurrence, "pid", "comm");

	sched->saw_wakeups = true;
	if (!task || (task->state != TASK_ASLEEP && task->state != TASK_BLOCKED &&
		      task->state != TASK_UNKNOWN))
		return;
	if (task->state == TASK_UNKNOWN)
		task->wait = (struct wait_details){ occurrence->time };
	task->wait.waker = waker_of(occurrence);
	task_enter(sched, task, TASK_WOKEN, occurrence_number(occurrence, "target_cpu"),
		   occurrence->time);
	task->waker = occurrence->task->comm;
}

static void on_fork(struct scheduler *sched, const struct occurrence *occurrence)
{
	struct sched_task *task;

	task_retire(sched, occurrence_number(occurrence, "child_pid"));
	task = task_in_payload(sched, occurrence, "child_pid", "child_comm");
	if (task) {
		task->parent = occurrence_number(occurrence, "parent_pid");
		task->forked = true;
		task_enter(sched, task, TASK_UNKNOWN, occurrence->cpu, occurrence->time);
	}
}

/* ftrace's buffers have no COMM records. The kernel takes the name from the path, as here. */
static void on_exec(struct scheduler *sched, const struct occurrence *occurrence)
{
	struct sched_task *task = task_of_tid(sched, occurrence_number(occurrence, "pid"));
	struct bytes path = occurrence_text(occurrence, "filename");
	struct sched_task *thread = task_known(sched, occurrence_number(occurrence, "old_pid"));

	if (!task)
		return;
	/* A thread that execs takes the tid of its leader, and its own is never seen again. */
	if (thread && thread != task) {
		thread->end = thread->exiting_at = occurrence->time;
		task_retire(sched, thread->tid);
	}
	task->program = path.size ? printable((const char *)path.at, path.size) : NULL;
	if (path.size && !task->has_exec_comm) {
		const u8 *slash = memrchr(path.at, '/', path.size);
		const u8 *name = slash ? slash + 1 : path.at;
		size_t size = path.at + path.size - name;

		task_seen(sched, task->tid, (struct bytes){ name, min(size, COMM_SIZE - 1) });
	}
	task->has_exec_comm = false;
	/* The exec of a set-id program ends the task's perf events with an EXIT record. */
	task->end = task->exiting_at = 0;
	if (sched->has_switches)
		task_switch_in(sched, task, occurrence->cpu);
}

static void on_exit_event(struct scheduler *sched, const struct occurrence *occurrence)
{
	struct sched_task *task = task_in_payload(sched, occurrence, "pid", "comm");

	if (task)
		task->end = task->exiting_at = occurrence->time;
}

static const struct {
	const char *event;
	void (*handle)(struct scheduler *sched, const struct occurrence *occurrence);
} handlers[] = {
	{ SCHED_SWITCH, on_switch },
	{ "sched:sched_waking", on_wakeup },
	{ "sched:sched_wakeup", on_wakeup },
	{ "sched:sched_wakeup_new", on_wakeup },
	{ "sched:sched_process_fork", on_fork },
	{ "sched:sched_process_exec", on_exec },
	{ "sched:sched_process_exit", on_exit_event },
};

static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	struct scheduler *sched = context;
	const struct sched_observer *observer = sched->observer;

	if (occurrence->event->flags & NOTE_EVENT_OWN) {
		if (sched->reads_waits && !occurrence->gated)
			on_wait_sample(sched, occurrence);
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(handlers) && !sched->reads_waits; i++) {
		if (strcmp(occurrence->event->name, handlers[i].event))
			continue;
		/* One task's events start another's intervals, so only the gate keeps any out. */
		if (!occurrence->gated)
			handlers[i].handle(sched, occurrence);
		else if (handlers[i].handle == on_switch)
			sched->losses++;
	}
	return observer->occurrence ? observer->occurrence(observer->context, occurrence) : 0;
}

/* In a recording of tasks and not of CPUs, only these say when a task gets the CPU back. */
static void on_switch_record(struct scheduler *sched, const struct record *record)
{
	u32 tid = record->sample.tid;
	u32 cpu = record->layout->sample_type & PERF_SAMPLE_CPU ? record->sample.cpu : UNKNOWN_ID;
	const struct sched_task *task = task_known(sched, tid);
	bool preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	session_task(sched->session, record->sample.pid, tid);
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		task_switch_in(sched, task_of_tid(sched, tid), cpu);
	else if (!sched->has_tracepoint || (task && task->state == TASK_RUNNING))
		task_switch_out(sched, task_of_tid(sched, tid),
				preempted ? TASK_PREEMPTED : TASK_ASLEEP, cpu);
}

/* These records are of any task, so they only update those that the scheduler has shown. */
static void on_task_record(struct scheduler *sched, const struct record *record)
{
	const struct comm_body *comm = (const void *)record->body.at;
	const struct task_body *body = (const void *)record->body.at;
	bool is_comm = record->type == PERF_RECORD_COMM;
	struct sched_task *task;

	if (record->body.size < (is_comm ? sizeof(*comm) : sizeof(*body)))
		return;
	task = task_known(sched, is_comm ? comm->tid : body->tid);
	if (!task)
		return;
	if (record->type == PERF_RECORD_FORK) {
		/* sched_process_fork may have announced this very fork. */
		if (!(record->misc & PERF_RECORD_MISC_FORK_EXEC) &&
		    (task->end || task->since > task->start))
			task_retire(sched, task->tid);
		return;
	}
	task_of_tid(sched, task->tid);
	if (is_comm) {
		task->has_exec_comm |= !!(record->misc & PERF_RECORD_MISC_COMM_EXEC);
	} else {
		task->exiting_at = sched->session->time;
		task->end = task->end ?: task->exiting_at;
	}
}

static int take_record(void *context, const struct record *record)
{
	struct scheduler *sched = context;
	const struct sched_observer *observer = sched->observer;
	struct annotation annotation;

	switch (record->type) {
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (record->layout && !sched->reads_waits)
			on_switch_record(sched, record);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_task_record(sched, record);
		break;
	case PERF_RECORD_LOST:
	case NOTE_LOSS:
		sched->losses += annotation_read(record, &annotation) &&
				 annotation_is_gap(&annotation);
		break;
	}
	return observer->record ? observer->record(observer->context, record) : 0;
}

static void free_task(void *pointer)
{
	struct sched_task *task = pointer;

	g_clear_pointer(&task->off_cpu, g_hash_table_unref);
	g_free(task);
}

bool session_has_waits(const struct session *session)
{
	return session_has_samples(session, WAIT_EVENT);
}

bool session_has_switches(const struct session *session)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->events[i].attr.context_switch)
			return true;
	return session_has_samples(session, SCHED_SWITCH);
}

static u32 count_silent_cpus(const struct scheduler *sched)
{
	u32 present = strtoul(session_info(sched->session, "cpus") ?: "0", NULL, 10);
	u32 heard = g_hash_table_size(sched->by_cpu);

	return heard && present > heard ? present - heard : 0;
}

int scheduler_replay(struct scheduler *sched, struct session *session,
		     const struct sched_observer *observer)
{
	g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_cpu = g_hash_table_new(NULL, NULL);
	const struct event *event = session_event(session, SCHED_SWITCH);
	struct replay replay = { take_record, take_occurrence, sched,
				 .unwanted_occurrences = true };
	unsigned int first;
	int error;

	if (!sched->tasks)
		sched->tasks = g_ptr_array_new_with_free_func(free_task);
	first = sched->tasks->len;
	sched->session = session;
	sched->observer = observer;
	sched->by_tid = by_tid;
	sched->by_cpu = by_cpu;
	sched->boot_offset = strtoll(session_info(session, BOOT_OFFSET_INFO) ?: "0", NULL, 10);
	sched->has_switches = session_has_switches(session);
	sched->has_tracepoint = session_has_samples(session, SCHED_SWITCH);
	sched->state_bits =
		prev_state_bits_of(event ? (const char *)event_format(session, event).at : NULL);
	sched->reads_waits = session_has_waits(session) &&
			     (sched->prefers_waits || !sched->has_switches);
	sched->gaps = g_array_set_size(
		sched->gaps ?: g_array_new(false, false, sizeof(struct period)), 0);
	sched->next_gap = 0;
	error = (sched->reads_waits ? wait_gaps_read(sched) : 0) ?:
								   session_replay(session, &replay);
	sched->silent_cpus = count_silent_cpus(sched);
	for (unsigned int i = first; i < sched->tasks->len; i++)
		task_finish(sched, sched->tasks->pdata[i]);
	return error;
}

void scheduler_clear(struct scheduler *sched)
{
	g_clear_pointer(&sched->tasks, g_ptr_array_unref);
	g_clear_pointer(&sched->gaps, g_array_unref);
}
