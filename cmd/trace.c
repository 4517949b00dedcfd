// SPDX-License-Identifier: MIT
/* mote trace: system calls and other events on one timeline. */
#include <string.h>

#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "cmd/common/recording.h"
#include "core/lib/message.h"
#include "drivers/plan.h"
#include "drivers/source/perf/perf.h"
#include "drivers/source/trace/call_events.h"

#define EVENT_LIST_MAX (4 * KIB)

static bool want_syscalls, no_syscalls, no_paths;

/* Whether @word is no event, and has the looks of a call. */
static bool is_mistyped_call(const char *word)
{
	return !strpbrk(word, ":/{}=.-") && perf_probe(word) == -EMISUSE;
}

/* Takes the calls out of a list, and passes the rest on as events. */
static int add_events(const char *list)
{
	BUF(events, EVENT_LIST_MAX);
	bool negate = false;

	while (*list) {
		size_t length = strcspn(list, ",");
		/* Past a slash or a brace, a word may be a term or a member of a group. */
		bool stands_alone = !strpbrk(events.text, "/{");
		const char *word;

		if (calls_select(kernel_calls(), &list, &negate))
			continue;
		buf_puts(&events, events.length ? "," : "");
		word = events.text + events.length;
		buf_add(&events, list, length);
		if (stands_alone && is_mistyped_call(word))
			return calls_refuse(kernel_calls(), list, "system call or event");
		list += length + (list[length] == ',');
	}
	if (buf_full(&events))
		return misuse("one -e takes at most %u bytes\nuse several", EVENT_LIST_MAX - 2);
	return events.length ? perf_add_events(events.text) : 0;
}

static const struct option_entry own_options[] = {
	OPTION(CALL, "e", "event", "LIST", add_events,
	       "system calls (openat,read or '!futex') and events"),
	OPTION(FLAG, "", "syscalls", "", &want_syscalls, "trace all calls beside the named events"),
	OPTION(FLAG, "", "no-syscalls", "", &no_syscalls, "trace no calls beside BPF output"),
	OPTION(FLAG, NEWER, "no-paths", "", &no_paths,
	       "show paths and socket addresses as pointers"),
	OPTION_END,
};

/* Naming an event means wanting only that. But a BPF program's output is read among the calls. */
static bool traces_syscalls(void)
{
	if (no_syscalls || want_syscalls || kernel_calls()->has_selection)
		return !no_syscalls;
	for_each_event(event)
		if (!event->is_trigger && (event->attr.type != PERF_TYPE_SOFTWARE ||
					   event->attr.config != PERF_COUNT_SW_BPF_OUTPUT))
			return false;
	return true;
}

static int run(int argc, char **argv)
{
	int error = 0;

	if (sampling.max_stack && !(sampling.fields.sample_type & PERF_SAMPLE_CALLCHAIN))
		error = perf_set_call_graph(&sampling.fields, perf_default_call_graph());
	if (!error && traces_syscalls()) {
		error = syscalls_add_events();
		if (IS_ENABLED(CONFIG_TRACE_ARGUMENTS))
			arguments_wanted = !no_paths &&
					   (sink_settings.path || !trace_only_counts());
	}
	if (error)
		return error;
	if (!plan.nr_events)
		return misuse("--no-syscalls leaves nothing to trace\nname an event with -e");
	trace_activate();
	return pipeline_run(argv, &trace_output);
}

const struct command trace_command = {
	.name = "trace",
	.usage = "[-- COMMAND]",
	.summary = "show or record system calls and events",
	.options = OPTION_TABLES(own_options, trace_options, target_options, event_options,
				 sample_options, sink_options, recorder_options),
	.runs_command = true,
	.run = run,
};
