// SPDX-License-Identifier: MIT
/* What ran where, and what waited: the scheduler's intervals as spans. */
#include "host/tracks/builder.h"

static void add_run(struct builder *builder, struct live_group *task,
		    const struct sched_interval *run)
{
	struct live_group *cpu = group_of_cpu(builder, run->cpu);
	struct span span = { run->start, run->end, "running", .style = SPAN_RUNNING };
	BUF(text, SPAN_TEXT_MAX);

	if (cpu) {
		buf_printf(&text, "on CPU %u", run->cpu);
		span.detail = keep_text(builder, &text);
		buf_cut(&text, 0);
		buf_printf(&text, "tid %u", run->task->tid);
		track_add(builder, &cpu->group.tracks[TRACK_TASKS],
			  (struct span){ run->start, run->end, run->task->comm,
					 keep_text(builder, &text), 0, SPAN_TASK });
	}
	track_add(builder, &task->group.tracks[TRACK_STATE], span);
}

static void add_wait(struct builder *builder, struct live_group *task,
		     const struct sched_interval *wait)
{
	struct span span = { wait->start, wait->end, "waiting for a CPU",
			     "preempted", 0,	     SPAN_RUNNABLE };
	BUF(text, SPAN_TEXT_MAX);

	if (wait->state == TASK_BLOCKED) {
		span.name = "blocked";
		span.detail = "in uninterruptible sleep";
		span.style = SPAN_BLOCKED;
	} else if (wait->state == TASK_WOKEN) {
		buf_printf(&text, "woken by %s", wait->waker);
		span.detail = keep_text(builder, &text);
	}
	track_add(builder, &task->group.tracks[TRACK_STATE], span);
}

void finish_wait(struct live_group *task)
{
	struct period *shortest = task->group.waits;

	for (int i = 1; i < WAITS_KEPT; i++)
		if (period_length(task->group.waits[i]) < period_length(*shortest))
			shortest = &task->group.waits[i];
	if (period_length(task->wait) > period_length(*shortest))
		*shortest = task->wait;
	task->wait = (struct period){};
}

/* One wait may be a sleep and then the time until a CPU is free. */
static void follow_wait(struct live_group *task, const struct sched_interval *interval)
{
	if (interval->state == TASK_RUNNING || interval->start != task->wait.last)
		finish_wait(task);
	if (interval->state != TASK_RUNNING)
		task->wait = (struct period){ task->wait.last ? task->wait.first : interval->start,
					      interval->end };
}

void take_interval(void *context, const struct sched_interval *interval)
{
	struct builder *builder = context;
	const struct sched_task *task = interval->task;
	const struct task named = { task->pid, task->tid, task->comm, true };
	struct live_group *group;

	if (builder->sink && builder->sink->interval(builder->sink->context, interval))
		return;
	group = group_of_task(builder, &named, interval->cpu);
	follow_wait(group, interval);
	if (interval->state == TASK_ASLEEP)
		return;
	group->last_seen = max(group->last_seen, interval->end);
	if (interval->state == TASK_RUNNING)
		add_run(builder, group, interval);
	else
		add_wait(builder, group, interval);
}

void finish_scheduling(struct builder *builder)
{
	for (guint i = 0; i < builder->sched.tasks->len; i++) {
		const struct sched_task *task = builder->sched.tasks->pdata[i];
		struct live_group *live = g_hash_table_lookup(builder->tasks,
							      GUINT_TO_POINTER(task->tid));

		if (!live)
			continue;
		if (task->shown)
			live->group.name = task->comm;
		live->has_ended = task->end;
	}
}
