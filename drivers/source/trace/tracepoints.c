// SPDX-License-Identifier: MIT
/* From SYSTEM:NAME, with globs, to events in the plan. */
#include <string.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/perf/kinds.h"

/* How a name starts, and the option without which a kernel lacks it. */
static const char kernel_options[] = "syscalls:\0FTRACE_SYSCALLS\0"
				     "raw_syscalls:\0FTRACE_SYSCALLS\0"
				     "sched:sched_stat_\0SCHEDSTATS\0"
				     "preemptirq:irq\0IRQSOFF_TRACER\0"
				     "preemptirq:\0PREEMPT_TRACER\0"
				     "lock:lock_\0LOCKDEP\0"
				     "rcu:\0RCU_TRACE\0"
				     "block:\0BLOCK\0";

static int add_event(void *context, const char *name)
{
	struct event *event = plan_add_event(name, strlen(name));

	if (!event)
		return -ENOSPC;
	event->attr.sample_period = 1;
	return tracefs_load_event(event, name);
}

static int offer(void *suggestion, const char *name)
{
	suggestion_offer(suggestion, name);
	return 0;
}

static const char *kernel_option(const char *name)
{
	for (const char *start = kernel_options, *option; *start;
	     start = option + strlen(option) + 1) {
		option = start + strlen(start) + 1;
		if (scan_literal(&name, start))
			return option;
	}
	return NULL;
}

static int refuse(const char *name)
{
	struct suggestion suggestion = { .wanted = name };
	const char *option = kernel_option(name);
	BUF(cure, 2 * SUGGESTION_MAX);

	tracefs_each_event("*:*", offer, &suggestion);
	if (suggestion.best[0])
		buf_printf(&cure, "did you mean '%s'? If not, ", suggestion.best);
	if (option)
		buf_printf(&cure, "it needs CONFIG_%s", option);
	else
		buf_puts(&cure, "it needs its driver's CONFIG_ option, or its module loaded");
	return misuse("this kernel has no tracepoint '%s'\n%s", name, cure.text);
}

int tracepoint_add_events(const struct spec *spec)
{
	unsigned int before = plan.nr_events;
	int error = tracefs_require();
	BUF(pattern, SPEC_MAX + 1);

	if (error)
		return error;
	buf_printf(&pattern, "%s:%s", spec->name, spec->detail);
	error = tracefs_each_event(pattern.text, add_event, NULL);
	if (!error && plan.nr_events == before)
		return refuse(pattern.text);
	return error;
}
