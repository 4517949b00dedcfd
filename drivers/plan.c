// SPDX-License-Identifier: MIT
#include "drivers/plan.h"

#include <string.h>

#include "core/lib/message.h"
#include "os/clock.h"

struct plan plan;

const char *plan_keep(const char *text, size_t length)
{
	char *copy = plan.names;

	if (length >= plan.names_left) {
		fail(E2BIG,
		     "no room for the name '%.*s'\nuse fewer events, or raise CONFIG_MAX_EVENTS",
		     (int)length, text);
		return NULL;
	}
	memcpy(copy, text, length);
	copy[length] = '\0';
	plan.names += length + 1;
	plan.names_left -= length + 1;
	return copy;
}

struct event *plan_add_event(const char *name, size_t length)
{
	struct event *event = &plan.events[plan.nr_events];

	if (plan.nr_events == plan.max_events) {
		fail(E2BIG,
		     "this build takes at most %u events\nuse fewer, or raise CONFIG_MAX_EVENTS",
		     plan.max_events);
		return NULL;
	}
	*event = (struct event){ .name = plan_keep(name, length) };
	if (!event->name)
		return NULL;
	event->layout.event = event->leader = plan.nr_events++;
	return event;
}

int plan_add_own_thread(pid_t tid)
{
	pid_t *slot = plan.own_tids;

	while (*slot)
		slot++;
	*slot = max(tid, 0);
	return min(tid, 0);
}

u64 plan_now(void)
{
	return clock_read(plan.clock == CLOCK_UNREADABLE ? CLOCK_MONOTONIC : plan.clock);
}

bool plan_is_system_wide(void)
{
	const struct target *target = &plan.target;

	return !target->pids && !target->tids &&
	       (target->all_cpus || target->cpus || !target->child);
}

bool plan_traces_child(void)
{
	return !plan_is_system_wide() && !plan.target.pids && !plan.target.tids;
}

bool plan_starts_on_exec(void)
{
	return plan_traces_child() && !plan.delay;
}
