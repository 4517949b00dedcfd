// SPDX-License-Identifier: MIT
/* From the user's list of events to the plan. */
#include <string.h>
#include <unistd.h>

#include "core/event/names.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/plan.h"
#include "drivers/source/perf/kinds.h"
#include "drivers/source/perf/open.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/perf/resolve.h"
#include "os/stderr.h"

/* The first event of the last list. */
static unsigned int last_list;

/* All that a build without CONFIG_EVENT_SYNTAX knows: NAME[:u|:k], with commas between. */
static int add_generic_events(const char *list)
{
	do {
		size_t length = strcspn(list, ","), name_length = strcspn(list, ":,");
		struct event *event = plan_add_event(list, length);
		const char *rest = list + name_length;
		bool user = scan_literal(&rest, ":u"), kernel = !user && scan_literal(&rest, ":k");

		if (!event)
			return -ENOSPC;
		if (rest != list + length || !event_find_generic(list, name_length, &event->attr))
			return misuse(
				"unknown event '%s'\nthis build takes names such as cycles:u; "
				"others need CONFIG_EVENT_SYNTAX or CONFIG_TRACEPOINTS",
				event->name);
		event->flags = NOTE_EVENT_PROFILE;
		if (user || kernel)
			event_set_levels(event, user, kernel, false);
		list = rest;
	} while (*list++);
	return 0;
}

static int add_named(const struct spec *spec)
{
	if (strcmp(spec->name, "bpf-output"))
		return resolve_name(spec);
	if (!IS_ENABLED(CONFIG_BPF_OUTPUT))
		return not_built(spec->name, "BPF_OUTPUT");
	return bpf_output_add_event(spec);
}

static int add_by_kind(const struct spec *spec)
{
	if (spec->kind == SPEC_NAME)
		return add_named(spec);
	if (spec->kind == SPEC_OBJECT)
		return IS_ENABLED(CONFIG_BPF) ? bpf_add_object(spec) :
						not_built("loader of BPF objects", "BPF");
	if (IS_ENABLED(CONFIG_PROBES) && spec_is_user_probe(spec->kind))
		return user_probe_add_events(spec);
	if (spec->nr_terms && !spec_is_user_probe(spec->kind))
		return terms_refuse(spec, spec->terms, NULL);
	if (spec->kind == SPEC_BREAKPOINT)
		return resolve_breakpoint(spec);
	if (spec->kind != SPEC_TRACEPOINT)
		return IS_ENABLED(CONFIG_PROBES) ? kernel_probe_add_event(spec) :
						   not_built("a probe", "PROBES");
	/* No system of tracepoints is called cycles. */
	if (event_find_generic(spec->name, strlen(spec->name), &(struct perf_event_attr){ 0 }))
		return spec_error(spec, spec->detail + strspn(spec->detail, SPEC_MODIFIERS),
				  "expected a modifier: one of " SPEC_MODIFIERS);
	return IS_ENABLED(CONFIG_TRACEPOINTS) ? tracepoint_add_events(spec) :
						not_built("a tracepoint", "TRACEPOINTS");
}

/* The kernel schedules a group as one, so it lives where its most particular member can. */
static int join_group(const struct spec *spec, struct event *event, struct event *leader)
{
	event->leader = leader - plan.events;
	if (event - leader >= GROUP_MAX)
		return spec_error(spec, spec->name, "a group has at most %d events", GROUP_MAX);
	if (event->cpus && leader->cpus && strcmp(event->cpus, leader->cpus) != 0)
		return spec_error(spec, spec->name, "a group cannot span the PMUs of unlike CPUs");
	if (event->cpu_wide != leader->cpu_wide || event->targets_only != leader->targets_only)
		return spec_error(spec, spec->name,
				  "a group cannot mix events of a whole CPU with those of a task");
	if (event->cpus)
		leader->cpus = event->cpus;
	if (event != leader)
		event->attr.pinned = event->attr.exclusive = false;
	return 0;
}

static int add_spec(void *context, struct spec *spec)
{
	struct event *event = &plan.events[plan.nr_events];
	struct event **leader = context;
	struct common_terms common;
	int error;

	if (spec->opens_group)
		*leader = event;
	terms_take_common(spec, &common);
	error = add_by_kind(spec);
	for (; !error && event < &plan.events[plan.nr_events]; event++) {
		error = terms_apply(spec, &common, event);
		if (!error && spec->in_group)
			error = join_group(spec, event, *leader);
	}
	return error;
}

int perf_add_events(const char *list)
{
	struct event *leader = NULL;

	last_list = plan.nr_events;
	if (!IS_ENABLED(CONFIG_EVENT_SYNTAX))
		return add_generic_events(list);
	return spec_each(list, add_spec, &leader);
}

int perf_add_default_event(void)
{
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE };
	int error = attr_probe(&cycles, true);
	const char *name = error ? "cpu-clock" : "cycles";

	if (error != -ENOSYS)
		say("sampling %s", name);
	return perf_add_events(name);
}

int perf_set_filter(const char *filter)
{
	if (last_list == plan.nr_events)
		return misuse(
			"--filter applies to the events of the -e before it, and there is none");
	for (unsigned int i = last_list; i < plan.nr_events; i++) {
		struct event *event = &plan.events[i];

		if (!event->layout.tracepoint)
			return misuse("--filter is for tracepoints, and '%s' is not one",
				      event->name);
		if (event->filter)
			return misuse("'%s' has two filters\njoin them with &&", event->name);
		event->filter = filter;
	}
	return 0;
}

int perf_probe(const char *list)
{
	struct plan before = plan;
	int fd = messages.fd, error;

	messages.fd = -1;
	error = perf_add_events(list);
	for (unsigned int i = before.nr_events; !error && i < plan.nr_events; i++)
		error = attr_probe(&plan.events[i].attr, true);
	messages.fd = fd;
	plan = before;
	return error;
}
