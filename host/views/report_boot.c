// SPDX-License-Identifier: MIT
/* 'report --boot': initcalls and processes by start, duration and CPU time. */
#include <stdio.h>
#include <string.h>

#include "core/ftrace/trace_clock.h"
#include "core/lib/message.h"
#include "core/tracepoint/tracepoint.h"
#include "host/sched/scheduler.h"
#include "host/symbols/intern.h"
#include "host/views/hooks.h"
#include "host/views/report_text.h"

#define INITCALL_START	"initcall:initcall_start"
#define INITCALL_FINISH "initcall:initcall_finish"
#define COMMAND_LINE	"trace_event=initcall:*,sched:*"
#define KTHREADD	2
#define NR_SLOWEST	10

/* An initcall or a process. */
struct step {
	const char *name;
	u64 start, duration;
	u64 cpu_time; /* NEVER if it is not known */
	s64 number;   /* an initcall's result, or a process's id */
	bool finished;
	bool end_is_unknown; /* it may be among what was lost */
};

static bool wanted;
static struct scheduler sched;
static GArray *initcalls, *processes;

/* A module's init code is freed before its name can be looked up, and a neighbour's is no use. */
static const char *initcall_name(const struct occurrence *occurrence, u64 function)
{
	const u64 thumb_bit = 1;
	const struct frame *frame = session_frame(occurrence->session, NULL, function);
	g_autofree char *name = NULL;

	if (!frame->named || frame->offset <= thumb_bit)
		return session_kernel_function(occurrence->session, function);
	name = g_strdup_printf("a module's, in %s %u", occurrence->task->comm,
			       occurrence->task->tid);
	return g_intern_string(name);
}

/* @context maps a tid to the index, from 1, of the initcall that it is in. */
static int take_occurrence(void *context, const struct occurrence *occurrence)
{
	const struct tracepoint *format = occurrence->event->layout.tracepoint;
	void *tid = GUINT_TO_POINTER(occurrence->sample->tid);
	bool starts = !strcmp(occurrence->event->name, INITCALL_START);
	unsigned int index = GPOINTER_TO_UINT(g_hash_table_lookup(context, tid));
	u64 cpu_time, function;
	struct step *step;

	if (starts ? !occurrence->wanted :
		     !index || strcmp(occurrence->event->name, INITCALL_FINISH))
		return 0;
	cpu_time = scheduler_cpu_time(&sched, occurrence->sample->tid);
	if (starts) {
		function = tracepoint_number(tracepoint_field(format, "func"),
					     occurrence->sample->raw);
		g_array_set_size(initcalls, initcalls->len + 1);
		g_array_index(initcalls, struct step, initcalls->len - 1) = (struct step){
			.name = initcall_name(occurrence, function),
			.start = occurrence->time,
			.duration = scheduler_span(&sched, occurrence->time,
						   occurrence->session->totals.last_time),
			.cpu_time = cpu_time,
		};
		g_hash_table_insert(context, tid, GUINT_TO_POINTER(initcalls->len));
		return 0;
	}
	step = &g_array_index(initcalls, struct step, index - 1);
	step->finished = true;
	step->duration = scheduler_span(&sched, step->start, occurrence->time);
	step->cpu_time = cpu_time < step->cpu_time || cpu_time == NEVER ? NEVER :
									  cpu_time - step->cpu_time;
	step->number = tracepoint_number(tracepoint_field(format, "ret"), occurrence->sample->raw);
	g_hash_table_remove(context, tid);
	return 0;
}

/* A thread's time goes to its process, which appeared before it. Kernel threads are left out. */
static void gather_processes(const struct session *session)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	bool timed = session_has_samples(session, SCHED_SWITCH);

	for (unsigned int i = 0; i < sched.tasks->len; i++) {
		const struct sched_task *task = sched.tasks->pdata[i];
		void *pid = GUINT_TO_POINTER(task->pid);
		unsigned int index = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, pid));
		struct step step = {
			.name = task->program ?: task->comm,
			.start = task->start,
			.duration = scheduler_span(&sched, task->start,
						   task->end		   ?:
							   task->last_seen ?:
							   session->totals.last_time),
			.cpu_time = timed ? task->time[TASK_RUNNING] : NEVER,
			.number = task->pid,
			.finished = task->end,
			.end_is_unknown = task->last_seen,
		};

		if (!task->shown ||
		    (!task->program && (task->tid == KTHREADD || task->parent == KTHREADD)))
			continue;
		if (task->pid != task->tid && index) {
			g_array_index(processes, struct step, index - 1).cpu_time +=
				task->time[TASK_RUNNING] * timed;
		} else {
			g_array_append_val(processes, step);
			g_hash_table_insert(indexes, pid, GUINT_TO_POINTER(processes->len));
		}
	}
}

static int add(struct session *session)
{
	g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
	const struct sched_observer observer = { .occurrence = take_occurrence,
						 .context = running };
	int error;

	if (initcalls)
		return misuse("--boot takes one recording");
	initcalls = g_array_new(false, true, sizeof(struct step));
	processes = g_array_new(false, true, sizeof(struct step));
	error = scheduler_replay(&sched, session, &observer);
	gather_processes(session);
	scheduler_clear(&sched);
	if (error || initcalls->len || processes->len)
		return error;
	return fail(ENODATA,
		    "%s has neither initcalls nor processes\n"
		    "start mote as init, with " COMMAND_LINE " on the kernel's command line",
		    session->path);
}

static void print_steps(const GArray *steps, unsigned int limit, const char *title)
{
	bool are_calls = steps == initcalls;

	if (!steps->len)
		return;
	printf("# %s\n#%10s %12s  %11s %7s  %s\n", title, "Start s", "Duration ms", "CPU ms",
	       are_calls ? "Result" : "PID", are_calls ? "Initcall" : "Process");
	for (unsigned int i = 0; i < min(steps->len, limit); i++) {
		const struct step *step = &g_array_index(steps, struct step, i);

		printf("%11.6f",
		       (double)time_to_buffer(step->start, sched.boot_offset) / NSEC_PER_SEC);
		print_time(12, step->duration, NSEC_PER_MSEC);
		putchar(step->finished ? ' ' : step->end_is_unknown ? '?' : '+');
		if (step->cpu_time == NEVER || (are_calls && !step->finished))
			printf(" %11s", "-");
		else
			print_time(11, step->cpu_time, NSEC_PER_MSEC);
		printf(" %7lld  %s\n", step->number, step->name);
	}
	putchar('\n');
}

/* What still runs at the end, such as init itself, has not held the boot up by lasting. */
static int by_duration(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return descending(a->finished, b->finished) ?: descending(a->duration, b->duration);
}

static int print_report(void)
{
	print_steps(initcalls, UINT32_MAX, "Initcalls, by start");
	print_steps(processes, UINT32_MAX,
		    "Processes, by start; + marks what had not ended, ? an end that may be lost");
	g_array_sort(initcalls, by_duration);
	g_array_sort(processes, by_duration);
	print_steps(initcalls, NR_SLOWEST, "The slowest initcalls");
	print_steps(processes, NR_SLOWEST, "The slowest processes");
	if (!initcalls->len)
		printf("# For initcalls, boot with " COMMAND_LINE "\n");
	g_clear_pointer(&initcalls, g_array_unref);
	g_clear_pointer(&processes, g_array_unref);
	return 0;
}

static bool asked(void)
{
	return wanted;
}

static const struct option_entry options[] = {
	OPTION(FLAG, "", "boot", "", &wanted,
	       "initcalls and processes by start, duration and CPU time"),
	OPTION_END,
};

static const struct report_kind boot_report = {
	.options = options,
	.asked = asked,
	.add = add,
	.print = print_report,
};
REPORT_KIND(boot_report);
