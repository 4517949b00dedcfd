// SPDX-License-Identifier: MIT
#include "drivers/source/perf/off_cpu.h"

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/recorder/emit.h"
#include "core/tracepoint/tracepoint.h"
#include "drivers/describe/warnings.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/perf/wait_events.h"
#include "drivers/source/sources.h"

#define DEFAULT_MIN NSEC_PER_MSEC
#define LONGEST_MIN (60 * NSEC_PER_SEC)
/* Running is then seen as finely as waiting. Each sample's interrupt is traced, too. */
#define DEFAULT_FREQUENCY 999
#define NR_FIELDS	  20
#define FIELD_NAMES_SIZE  256

struct off_cpu_request off_cpu_request;

static struct waits waits;
static const struct event *with_stacks;
/* The events are all on from @first_time to @last_time. */
static u64 first_time = NEVER, last_time = NEVER;
static u64 ticked_at;
static bool enabled;
static struct recorder *detail;

int off_cpu_set_min(const char *text)
{
	off_cpu_request = (struct off_cpu_request){ true, DEFAULT_MIN };
	if (text && (!parse_time(text, NSEC_PER_MSEC, &off_cpu_request.min) ||
		     off_cpu_request.min > LONGEST_MIN))
		return misuse("bad value '%s' for --off-cpu\ngive a time up to 1m, such as 500us",
			      text);
	return 0;
}

int off_cpu_add_events(bool has_command)
{
	const struct target *target = &plan.target;

	if (target->cpus)
		return misuse("--off-cpu must see every CPU, as tasks move\nleave out -C");
	if (plan.clock == CLOCK_UNREADABLE)
		return misuse("--off-cpu needs a clock that mote can read\nleave out -k perf");
	/* The command is not forked yet, so plan_is_system_wide() cannot tell. */
	with_stacks = wait_events_add(!target->pids && !target->tids &&
				      (target->all_cpus || !has_command));
	waits.event = with_stacks ? plan_add_event(WAIT_EVENT, strlen(WAIT_EVENT)) : NULL;
	if (!waits.event)
		return -ENOENT;
	waits.event->flags = NOTE_EVENT_OWN;
	sampling.frequency = sampling.frequency ?: DEFAULT_FREQUENCY;
	if (sampling.fields.sample_type & PERF_SAMPLE_CALLCHAIN)
		return 0;
	return perf_set_call_graph(&sampling.fields, perf_default_call_graph());
}

/* Unless CPUs are traced, only the target's tasks ever get into the loop's table. */
static u32 process_of(void *context, u32 tid)
{
	struct loop *loop = context;
	const struct task *task = task_find(loop->tasks, tid);

	if (task && !task->exited)
		return task->pid;
	return loop->system_wide ? tid : 0;
}

static void deliver(void *loop, struct record *sample)
{
	loop_deliver(loop, sample);
}

/* Not before now: it has the stacks as the kernel has agreed to give them. */
static void complete_event(struct event *event)
{
	static struct tracepoint_field fields[NR_FIELDS];
	static char names[FIELD_NAMES_SIZE];
	static struct tracepoint format;
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names), 0, 0 };

	tracepoint_parse(&format, wait_format, &store);
	event->attr = with_stacks->attr;
	event->attr.config = WAIT_EVENT_ID;
	event->attr.sample_type &= ~(u64)(PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER);
	layout_init(&event->layout, &event->attr, event - plan.events);
	event->layout.tracepoint = &format;
}

static bool off_cpu_admit(const struct record *sample)
{
	struct loop *loop = waits.context;

	if (!sample->event->is_for_waits)
		return true;
	if (sample->sample.time >= first_time && sample->sample.time <= last_time)
		wait_events_take(&waits, loop->tasks, sample);
	return false;
}

static int off_cpu_open(struct loop *loop)
{
	static struct wait_cpu cpus[CONFIG_MAX_CPUS];
	static struct wait_task tasks[CONFIG_MAX_TASKS];
	static u64 stack_words[CONFIG_OFF_CPU_STACK_KIB * (KIB / sizeof(u64))];

	if (!waits.event)
		return 0;
	loop_add_filter(loop, off_cpu_admit);
	complete_event(waits.event);
	waits.min = off_cpu_request.min;
	waits.process_of = process_of;
	waits.deliver = deliver;
	waits.context = loop;
	waits.cpus = cpus;
	waits.nr_cpus = ARRAY_SIZE(cpus);
	waits.tasks = tasks;
	waits.max_tasks = ARRAY_SIZE(tasks);
	waits.stack_words = stack_words;
	waits.max_stack_words = ARRAY_SIZE(stack_words);
	return 0;
}

static void restart(u64 time)
{
	first_time = time;
	waits_restart(&waits, time);
}

static int off_cpu_enable(struct loop *loop, bool on)
{
	enabled = on && waits.event;
	if (!on)
		last_time = ticked_at;
	else if (plan.target.pids || plan.target.tids)
		loop_wake_within(loop, 0);
	else if (enabled)
		restart(plan_now());
	return 0;
}

static void write_waits(bool only_due)
{
	const struct loop *loop = waits.context;

	if (first_time != NEVER)
		waits_write(&waits, min(loop->time, last_time), only_due);
}

void off_cpu_write_all(void)
{
	write_waits(false);
}

void off_cpu_lose(int cpu, u64 after, u64 until)
{
	if (first_time == NEVER)
		return;
	after = max(after, waits.cpus[cpu].last_event);
	off_cpu_write_all();
	emit_note(detail, NOTE_WAIT_GAP, after, max(until, waits.now), NULL, 0);
	restart(until);
}

static void warn_once(bool *has_warned, u64 count, const char *things, const char *symbol)
{
	if (count && !*has_warned)
		warning_add("--off-cpu had no room for some %s: raise CONFIG_%s", things, symbol);
	*has_warned = count;
}

static void check_room(void)
{
	static bool of_tasks, of_stacks;

	warn_once(&of_tasks, waits.lost_tasks, "tasks", "MAX_TASKS");
	warn_once(&of_stacks, waits.lost_stacks, "stacks", "OFF_CPU_STACK_KIB");
}

static void off_cpu_tick(struct loop *loop)
{
	if (!enabled)
		return;
	ticked_at = plan_now();
	/* The tasks of -p and -t are known only now. One of them may never run. */
	if (first_time == NEVER) {
		restart(ticked_at);
		for_each_task(task, loop->tasks)
			waits_expect(&waits, task->tid);
	}
	write_waits(true);
	check_room();
}

static void off_cpu_finish(struct loop *loop)
{
	off_cpu_write_all();
	first_time = NEVER;
	check_room();
	if (waits.lost_tasks || waits.lost_stacks)
		say("--off-cpu had no room %llu times for a task, and %llu times for a stack\n"
		    "raise CONFIG_MAX_TASKS or CONFIG_OFF_CPU_STACK_KIB",
		    waits.lost_tasks, waits.lost_stacks);
}

const struct source off_cpu_source = {
	.open = off_cpu_open,
	.enable = off_cpu_enable,
	.tick = off_cpu_tick,
	.finish = off_cpu_finish,
};

static void begin_segment(struct recorder *recorder)
{
	if (!waits.event || recorder_is_logbook(recorder))
		return;
	detail = recorder;
	emit_info(recorder, "off_cpu=%llu", waits.min);
}

const struct describer off_cpu_describer = {
	.begin_segment = begin_segment,
};
