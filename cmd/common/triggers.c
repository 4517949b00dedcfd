// SPDX-License-Identifier: MIT
#include "cmd/common/triggers.h"

#include <string.h>

#include "arch/syscalls.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/pipe/history.h"
#include "core/pipe/plan.h"
#include "core/pipe/recorder.h"
#include "core/pipe/run.h"
#include "core/pipe/trigger.h"
#include "core/pipe/window.h"
#include "drivers/source/perf/perf.h"

#define DEFAULT_BEFORE	 (5 * NSEC_PER_SEC)
#define DEFAULT_AFTER	 NSEC_PER_SEC
#define SHORTEST_SEGMENT (100 * NSEC_PER_MSEC)
#define HISTORY_SIZE	 (1U << CONFIG_HISTORY_BITS)
#define TEXT_MAX	 256

static bool has_before, has_after;

static int set_filter(struct event *event, const struct buf *filter)
{
	event->filter = plan_keep(filter->text, filter->length);
	return event->filter ? 0 : -ENOSPC;
}

static int add_call(struct event *events, const char *name)
{
	s32 number = syscall_number(arch_kernel(), name);
	BUF(filter, TEXT_MAX);
	int error;

	if (number == SYSCALL_NONE && strcmp(name, "any") != 0)
		return misuse("there is no system call '%s'\ngive its name, or 'any'", name);
	error = perf_add_events("raw_syscalls:sys_enter,raw_syscalls:sys_exit");
	if (error || number == SYSCALL_NONE)
		return error;
	buf_printf(&filter, "id==%d", number);
	return set_filter(&events[0], &filter) ?: set_filter(&events[1], &filter);
}

/* Every switch is kept, as it is they that show who held the CPU. */
static int add_wakeup(struct trigger *trigger, struct event *events, const char *task)
{
	int error = perf_add_events("sched:sched_wakeup,sched:sched_switch");
	BUF(filter, TEXT_MAX);
	u64 tid;

	if (error)
		return error;
	if (!*task || strlen(task) >= COMM_SIZE || strchr(task, '"'))
		return misuse("bad task '%s'\ngive its id, or its name as in /proc/PID/comm", task);
	trigger->woken = tracepoint_field(events[0].layout.tracepoint, "pid");
	trigger->next = tracepoint_field(events[1].layout.tracepoint, "next_pid");
	buf_printf(&filter, parse_number(task, &tid) ? "pid==%s" : "comm~\"%s\"", task);
	return set_filter(&events[0], &filter);
}

/* One list, so that a --filter goes to both. A..A times the gaps of one event. */
static int add_pair(const struct event *events, const char *first, const char *dots)
{
	const char *last = dots + strlen("..");
	int length = (int)(dots - first), error;
	bool same = !strncmp(first, last, length) && !last[length];
	BUF(list, TEXT_MAX);

	buf_printf(&list, "%.*s%s%s", length, first, same ? "" : ",", same ? "" : last);
	error = perf_add_events(list.text);
	if (!error && plan.events + plan.nr_events - events != (same ? 1 : 2))
		return misuse("each side of '..' must be one event");
	return error;
}

int trigger_add(const char *text)
{
	struct trigger *trigger = &triggers[nr_triggers];
	struct event *events = &plan.events[plan.nr_events];
	const char *dots = strstr(text, "..");
	int error;

	if (nr_triggers == MAX_TRIGGERS)
		return misuse("there can be at most %d triggers", MAX_TRIGGERS);
	trigger->name = text;
	if (scan_literal(&text, "syscall:")) {
		trigger->kind = TRIGGER_CALL;
		error = add_call(events, text);
	} else if (scan_literal(&text, "wakeup:")) {
		trigger->kind = TRIGGER_WAKEUP;
		error = add_wakeup(trigger, events, text);
	} else if (dots && dots[2] != '/') {
		trigger->kind = TRIGGER_PAIR;
		error = add_pair(events, text, dots);
	} else {
		error = perf_add_events(text);
	}
	trigger->first = events;
	trigger->last = &plan.events[plan.nr_events - 1];
	for (; !error && events <= trigger->last; events++)
		events->is_trigger = true;
	nr_triggers += !error;
	window.in_use = true;
	return error;
}

static int set_time(const char *text, u64 *time)
{
	window.in_use = true;
	if (!parse_time(text, NSEC_PER_SEC, time))
		return misuse("bad time '%s'\ngive one such as 250ms or 10s", text);
	return 0;
}

int trigger_set_limit(const char *text)
{
	if (!nr_triggers || triggers[nr_triggers - 1].kind == TRIGGER_EVENT)
		return misuse("--longer-than follows a trigger that has a duration\n"
			      "those are wakeup:TASK, syscall:NAME and EVENT..EVENT");
	return set_time(text, &triggers[nr_triggers - 1].limit);
}

int trigger_set_before(const char *text)
{
	has_before = true;
	return set_time(text, &window.before);
}

int trigger_set_after(const char *text)
{
	has_after = true;
	return set_time(text, &window.after);
}

void triggers_use_history(void)
{
	static u8 bytes[HISTORY_SIZE];

	history_init(bytes, sizeof(bytes));
}

/* A hit that two events report would count twice in every view. */
static bool is_recorded_anyway(const struct event *own)
{
	for_each_event(event)
		if (event != own && event->layout.tracepoint && own->layout.tracepoint &&
		    event->attr.config == own->attr.config && !event->filter && !event->watch_only)
			return true;
	return false;
}

int triggers_prepare(void)
{
	if (!window.in_use)
		return 0;
	if (!plan.recording)
		return misuse("a window needs somewhere to be stored\nadd -o");
	for (const struct trigger *trigger = triggers; trigger < triggers + nr_triggers;
	     trigger++) {
		if (trigger->kind != TRIGGER_EVENT && !trigger->limit)
			return misuse(
				"how long is too long for '%s'?\nadd --longer-than TIME after it",
				trigger->name);
		if (trigger->kind == TRIGGER_WAKEUP && !plan.target.all_cpus)
			return misuse("'%s' must see every CPU's scheduler\nadd -a", trigger->name);
	}
	for_each_event(event)
		if (event->is_trigger)
			event->watch_only = is_recorded_anyway(event);
	window.before = has_before ? window.before : DEFAULT_BEFORE;
	window.after = has_after ? window.after : DEFAULT_AFTER;
	recorder.segment_time = max(window.before / 2, SHORTEST_SEGMENT);
	recorder.segment_bytes = HISTORY_SIZE / 8;
	loop.watch = triggers_watch;
	triggers_use_history();
	history_arm();
	return 0;
}
