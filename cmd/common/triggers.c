// SPDX-License-Identifier: MIT
#include "cmd/common/triggers.h"

#include <string.h>
#include <unistd.h>

#include "arch/syscalls.h"
#include "cmd/common/late_mount.h"
#include "cmd/common/recording.h"
#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "core/loop/trigger.h"
#include "core/vitals/rule.h"
#include "drivers/kernel/proc/proc.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/noise_tracer.h"
#include "drivers/source/ftrace/ftrace.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/sources.h"

#define DEFAULT_BEFORE	 (5 * NSEC_PER_SEC)
#define DEFAULT_AFTER	 NSEC_PER_SEC
#define SHORTEST_SEGMENT (100 * NSEC_PER_MSEC)
#define HISTORY_SIZE	 (1U << CONFIG_HISTORY_BITS)
#define TEXT_MAX	 256

static struct triggers triggers;
static u64 before, after;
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
	if (!strcmp(name, "exit") || !strcmp(name, "exit_group"))
		return misuse("'%s' never returns, so it has no duration\n"
			      "use --trigger sched:sched_process_exit",
			      name);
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
	if (parse_number(task, &tid) && !proc_pid_of(min(tid, INT32_MAX)))
		return misuse("there is no task %s to wake\ncheck the id, or give the task's name",
			      task);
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

/* It matches anywhere in a line, as grep's pattern does. */
static int add_log(struct trigger *trigger, const char *pattern)
{
	BUF(glob, TEXT_MAX);

	if (!IS_ENABLED(CONFIG_KMSG))
		return not_built(trigger->name, "KMSG");
	buf_putc(&glob, '*');
	buf_puts(&glob, pattern);
	buf_putc(&glob, '*');
	if (!*pattern || buf_full(&glob))
		return misuse("bad pattern '%s'\ngive 1 to %d bytes of a line, with * for any text",
			      pattern, TEXT_MAX - 4);
	kmsg_mode = kmsg_mode ?: KMSG_FROM_NOW;
	trigger->kind = TRIGGER_LOG;
	trigger->pattern = plan_keep(glob.text, glob.length);
	return trigger->pattern ? 0 : -ENOSPC;
}

static int add_span(struct trigger *trigger, const char *pattern)
{
	if (!IS_ENABLED(CONFIG_SPANS))
		return not_built(trigger->name, "SPANS");
	if (!*pattern || strlen(pattern) > SPAN_NAME_MAX)
		return misuse("bad span '%s'\ngive 1 to %d bytes of its name, with * for any text",
			      pattern, SPAN_NAME_MAX);
	trigger->kind = TRIGGER_SPAN;
	trigger->pattern = pattern;
	plan.spans = true;
	if (IS_ENABLED(CONFIG_FTRACE) && !plan.is_daemon)
		ftrace_markers |= !geteuid() && !tracefs_find();
	return 0;
}

static int add_rule(struct trigger *trigger, const char *expression)
{
	static struct vitals_rule rules[MAX_TRIGGERS];

	if (!IS_ENABLED(CONFIG_VITALS))
		return not_built(trigger->name, "VITALS");
	trigger->kind = TRIGGER_VITALS;
	trigger->rule = &rules[triggers.count];
	return vitals_rule_parse(trigger->rule, expression);
}

static int add_noise(struct trigger *trigger)
{
	if (!IS_ENABLED(CONFIG_FTRACE))
		return not_built(trigger->name, "FTRACE");
	trigger->kind = TRIGGER_NOISE;
	trigger->first = trigger->last = &plan.events[plan.nr_events];
	return noise_add_events(trigger->name, &trigger->latency);
}

static int add_events(struct trigger *trigger, const char *text)
{
	struct event *events = &plan.events[plan.nr_events];
	const char *dots = strstr(text, "..");
	int error;

	if (!IS_ENABLED(CONFIG_CMD_TRACE))
		return not_built(text, "CMD_TRACE");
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
	for (; !error && events <= trigger->last; events++) {
		events->is_trigger = true;
		if (event_is_dummy(events))
			return misuse("'%s' never occurs\nname another event", events->name);
	}
	return error;
}

int trigger_add(const char *text)
{
	struct trigger *trigger = &triggers.table[triggers.count];
	int error;

	if (triggers.count == MAX_TRIGGERS)
		return misuse("there can be at most %d triggers", MAX_TRIGGERS);
	trigger->name = text;
	if (scan_literal(&text, "log:"))
		error = add_log(trigger, text);
	else if (scan_literal(&text, "span:"))
		error = add_span(trigger, text);
	else if (scan_literal(&text, "vitals:"))
		error = add_rule(trigger, text);
	else if (!strcmp(text, "timerlat") || !strcmp(text, "osnoise"))
		error = add_noise(trigger);
	else
		error = add_events(trigger, text);
	triggers.count += !error;
	return error;
}

static int set_time(const char *text, u64 *time)
{
	if (!parse_time(text, NSEC_PER_SEC, time))
		return misuse("bad time '%s'\ngive one such as 250ms or 10s", text);
	return 0;
}

int trigger_set_limit(const char *text)
{
	if (!triggers.count || !trigger_has_duration(&triggers.table[triggers.count - 1]))
		return misuse("--longer-than follows a trigger that has a duration\n"
			      "those are wakeup:TASK, syscall:NAME, span:NAME and EVENT..EVENT");
	return set_time(text, &triggers.table[triggers.count - 1].limit);
}

int trigger_set_before(const char *text)
{
	has_before = true;
	return set_time(text, &before);
}

int trigger_set_after(const char *text)
{
	has_after = true;
	return set_time(text, &after);
}

/* What two events both report would count twice in every view. */
static bool is_recorded_anyway(const struct event *own)
{
	for_each_event(event)
		if (event != own && event->layout.tracepoint && own->layout.tracepoint &&
		    event->attr.config == own->attr.config && !event->filter && !event->watch_only)
			return true;
	return false;
}

static bool asks_for_windows(void)
{
	return triggers.count || has_before || has_after;
}

static int check_trigger(const struct trigger *trigger)
{
	if (trigger_has_duration(trigger) && !trigger->limit)
		return misuse("how long is too long for '%s'?\nadd --longer-than TIME after it",
			      trigger->name);
	if (trigger->kind == TRIGGER_WAKEUP && !plan.target.all_cpus)
		return misuse("'%s' must see every CPU's scheduler\nadd -a", trigger->name);
	if (trigger->kind == TRIGGER_NOISE && !plan.target.all_cpus && !plan.target.cpus)
		return misuse("'%s' measures whole CPUs\nadd -a or -C", trigger->name);
	if (trigger->kind == TRIGGER_VITALS && !plan.vitals_interval)
		return misuse("'%s' has no readings to check\nadd --vitals TIME", trigger->name);
	if (plan.stop_after && trigger->limit >= plan.stop_after)
		return misuse("'%s' could not fire before the run ends\n"
			      "give a shorter --longer-than, or a longer --stop-after",
			      trigger->name);
	return 0;
}

int triggers_check(void)
{
	int error = 0;

	if (asks_for_windows() && !plan.recording)
		return misuse("a window needs somewhere to be stored\nadd -o");
	for_each_trigger(trigger, &triggers)
		error = error ?: check_trigger(trigger);
	return error;
}

void triggers_connect(struct loop *loop, struct tiers *tiers)
{
	static u8 bytes[HISTORY_SIZE];
	static struct history history;
	struct window *window = &tiers->window;
	struct recorder *detail = tiers->detail;

	for_each_event(event)
		if (event->is_trigger)
			event->watch_only = is_recorded_anyway(event);
	triggers.fire = tiers_fire;
	triggers.context = tiers;
	loop->triggers = triggers.count ? &triggers : NULL;
	window->only_windows = plan.keep ? plan.detail_in_ram : asks_for_windows();
	if (window->only_windows || plan.keep) {
		window->before = has_before ? before : DEFAULT_BEFORE;
		window->after = has_after ? after : DEFAULT_AFTER;
	}
	if (window->only_windows) {
		detail->max_segment_time = max(window->before / 2, SHORTEST_SEGMENT);
		detail->max_segment_bytes = HISTORY_SIZE / 8;
	}
	if (window->only_windows || recording.sink_is_there ||
	    (IS_ENABLED(CONFIG_BOOT) && late_mount_is_set())) {
		history.writer = tiers->writer;
		history.queue.bytes = bytes;
		history.queue.size = sizeof(bytes);
		detail->history = &history;
	}
}
