// SPDX-License-Identifier: MIT
/* 'report' for scheduler recordings: run time, wake-up latency and off-CPU stacks by task. */
#include <stdio.h>

#include "core/lib/message.h"
#include "host/sched/wait_kind.h"
#include "host/symbols/intern.h"
#include "host/views/hooks.h"
#include "host/views/report_text.h"

#define STACKS_PER_TASK	 3
#define FRAMES_PER_STACK 24

static bool wanted;
static struct scheduler sched = { .sums_stacks = true };

static bool has_switches(const struct session *session)
{
	return session_has_samples(session, SCHED_SWITCH);
}

/* With a profiling event beside the scheduler's, the profile is what was meant. */
static unsigned int suits(const struct session *session)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->event_samples[i] &&
		    session->events[i].attr.type != PERF_TYPE_TRACEPOINT)
			return 0;
	return 2 * has_switches(session);
}

static int add(struct session *session)
{
	unsigned int before = sched.tasks ? sched.tasks->len : 0;
	int error = scheduler_replay(&sched, session, &(struct sched_observer){ 0 });

	if (error || sched.tasks->len > before)
		return error;
	return fail(ENODATA,
		    "%s has no scheduler events\n"
		    "record them with 'mote record -a -g -e sched:sched_switch,sched:sched_waking'",
		    session->path);
}

static int compare_tasks(const void *left, const void *right)
{
	const struct sched_task *a = *(void *const *)left, *b = *(void *const *)right;

	return descending(a->time[TASK_RUNNING], b->time[TASK_RUNNING]) ?:
									  descending(b->tid, a->tid);
}

static void print_task(const struct sched_task *task)
{
	printf("%9u", task->tid);
	print_time(11, task->time[TASK_RUNNING], NSEC_PER_MSEC);
	print_time(12, task->time[TASK_PREEMPTED], NSEC_PER_MSEC);
	print_time(11, task->time[TASK_ASLEEP] + task->time[TASK_BLOCKED], NSEC_PER_MSEC);
	printf(" %8llu %8llu", task->switches, task->wakeups);
	if (task->wakeups) {
		print_time(9, task->time[TASK_WOKEN] / task->wakeups, NSEC_PER_MSEC);
		print_time(9, task->worst_wakeup, NSEC_PER_MSEC);
		printf(" %14.6f", (double)task->worst_wakeup_time / NSEC_PER_SEC);
	} else {
		printf(" %9s %9s %14s", "-", "-", "-");
	}
	printf("  %s\n", task->comm);
}

static int compare_stacks(const void *left, const void *right)
{
	const struct off_cpu *a = left, *b = right;

	return descending(a->time, b->time) ?: descending(b->stack->id, a->stack->id);
}

static void print_stack(const struct stack *stack)
{
	unsigned int first = stack_past_scheduler(stack);
	unsigned int end = min(stack->depth, first + FRAMES_PER_STACK);

	for (unsigned int i = first; i < end; i++)
		printf("%18s%s\n", "", stack->frames[i]->function);
	if (end < stack->depth)
		printf("%18s(%u more)\n", "", stack->depth - end);
}

static void print_stacks(const struct sched_task *task)
{
	g_autoptr(GList)
		stacks = g_list_sort(g_hash_table_get_values(task->off_cpu), compare_stacks);
	unsigned int shown = 0;

	for (const GList *row = stacks; row && shown < STACKS_PER_TASK; row = row->next) {
		const struct off_cpu *off = row->data;

		if (!off->count)
			continue;
		if (!shown++)
			printf("\n%s (%u)\n", task->comm, task->tid);
		print_time(11, off->time, NSEC_PER_MSEC);
		printf(" ms in %llu %s\n", off->count, off->count == 1 ? "wait" : "waits");
		print_stack(off->stack);
	}
}

static void print_advice(void)
{
	if (sched.unseen_starts)
		printf("\n# %llu spans are missing, as their task was not seen to get the CPU:\n"
		       "# record with -a, or with --switch-events\n",
		       sched.unseen_starts);
	if (sched.silent_cpus)
		printf("\n# %u of the CPUs made no switch. If -C left them out, a task that ran there\n"
		       "# seems to have waited meanwhile: record with -a\n",
		       sched.silent_cpus);
	if (!sched.saw_wakeups)
		printf("\n# For wake-up latency, record sched:sched_waking too, with -a\n");
	if (!sched.saw_stacks)
		printf("\n# For off-CPU stacks, record " SCHED_SWITCH " with -g\n");
}

static int print_report(void)
{
	g_ptr_array_sort(sched.tasks, compare_tasks);
	printf("#%55s %43s\n", "", "--------------- Wake-up latency ---------");
	printf("#%8s %11s %12s %11s %8s %8s %9s %9s %14s  Task\n", "TID", "Run ms", "Preempted ms",
	       "Asleep ms", "Switches", "Wake-ups", "Mean ms", "Max ms", "Max at");
	for (unsigned int i = 0; i < sched.tasks->len; i++) {
		const struct sched_task *task = sched.tasks->pdata[i];

		if (task->shown)
			print_task(task);
	}

	if (sched.saw_stacks)
		printf("\n# Off the CPU: the %d stacks of each task that waited longest\n",
		       STACKS_PER_TASK);
	for (unsigned int i = 0; i < sched.tasks->len; i++) {
		const struct sched_task *task = sched.tasks->pdata[i];

		if (task->off_cpu)
			print_stacks(task);
	}
	print_advice();
	scheduler_clear(&sched);
	return 0;
}

static bool asked(void)
{
	return wanted;
}

static const struct option_entry options[] = {
	OPTION(FLAG, "", "sched", "", &wanted,
	       "run time, wake-up latency and off-CPU stacks (the default for " SCHED_SWITCH ")"),
	OPTION_END,
};

static const struct report_kind sched_report = {
	.options = options,
	.asked = asked,
	.suits = suits,
	.add = add,
	.print = print_report,
};
REPORT_KIND(sched_report);
