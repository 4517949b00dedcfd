// SPDX-License-Identifier: MIT
/* mote-host trace: the lines that 'mote trace' would have printed on the device. */
#include <stdio.h>
#include <string.h>

#include "core/lib/message.h"
#include "core/text/trace_printer.h"
#include "host/registry.h"
#include "host/session/annotation_text.h"
#include "host/tracepoints/tracepoint_samples.h"
#include "host/views/session_printer.h"

#define OPEN_CALLS 65536

static GPtrArray *call_lists;
static u32 max_stack = STACK_DEPTH_MAX;

static struct trace_settings settings;
static struct session *session;
static struct session_printer output;

static const struct option_entry trace_options[] = { TRACE_OPTIONS(settings), OPTION_END };

static int take_record(void *trace, const struct record *record)
{
	if (!record_is_sample(record) &&
	    (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_EXIT ||
	     filter_admits(session, session->time, mark_writer(session, record), UNKNOWN_ID)))
		trace_sideband(trace, record);
	return 0;
}

static int take_occurrence(void *trace, const struct occurrence *occurrence)
{
	if (!occurrence->wanted) {
		trace_skip(trace, occurrence->event, occurrence->record);
		return 0;
	}
	output.current = occurrence;
	trace_sample(trace, occurrence->event, occurrence->record);
	return trace_is_full(trace) || ferror(stdout) ? REPLAY_STOP : 0;
}

static int select_calls(struct calls *calls)
{
	for (unsigned int i = 0; call_lists && i < call_lists->len; i++) {
		const char *list = call_lists->pdata[i];
		bool negate = false;

		while (*list)
			if (!calls_select(calls, &list, &negate))
				return calls_refuse(calls, list, "system call");
	}
	return 0;
}

/* The device's options hold unless the user has given any of the same table. */
static int apply_recorded_options(void)
{
	const struct trace_settings *given = &settings;

	if (given->duration || given->max_events || given->failure || given->summary ||
	    given->with_summary || given->full_time)
		return 0;
	for (unsigned int i = 0; i < session->info->len; i++) {
		const struct info_line *info = &g_array_index(session->info, struct info_line, i);
		g_auto(GStrv) words = g_strsplit(info->value, "=", 2);
		const struct option_entry *option;
		int error;

		if (strcmp(info->key, TRACE_OPTION_INFO) || !words[0])
			continue;
		option = option_find(OPTION_TABLES(trace_options), words[0]);
		if (!option || option_takes_value(option) != !!words[1])
			continue;
		error = option_apply(option, words[1]);
		if (error)
			return error;
	}
	return 0;
}

static int print_trace(void)
{
	g_autofree struct calls *calls = session_calls(session);
	g_autofree struct open_call *open = g_new0(struct open_call, OPEN_CALLS);
	struct trace trace = {
		.calls = calls,
		.open = open,
		.nr_open = OPEN_CALLS,
		.printer = &output.printer,
	};
	struct replay replay = { .record = take_record,
				 .occurrence = take_occurrence,
				 .context = &trace,
				 .unwanted_occurrences = true };
	int error = select_calls(calls);

	if (!error)
		error = apply_recorded_options();
	if (error)
		return error;
	session_printer_init(&output, session);
	output.max_stack = max_stack;
	trace.settings = settings;
	error = session_replay(session, &replay);
	if (!error)
		trace_finish(&trace);
	return error;
}

static int take_session(void *context, struct session *next)
{
	const struct trace_settings *given = context;

	session = next;
	settings = *given;
	session_print_heading(session);
	return print_trace();
}

static int run(int argc, char **argv)
{
	struct trace_settings given = settings;

	return sessions_of_argument(argc, argv, take_session, &given);
}

static int add_call_list(const char *list)
{
	if (!call_lists)
		call_lists = g_ptr_array_new();
	g_ptr_array_add(call_lists, (char *)list);
	return 0;
}

static const struct option_entry own_options[] = {
	OPTION(CALL, "e", "calls", "LIST", add_call_list,
	       "show only these system calls: openat,read or '!futex'"),
	OPTION(UINT, "", "max-stack", "N", &max_stack, "show at most N frames of a stack"),
	OPTION_END,
};

static const struct command trace_command = {
	.name = "trace",
	.usage = "FILE",
	.summary = "show system calls and events as 'mote trace' does",
	.options = OPTION_TABLES(own_options, trace_options, VIEW_OPTIONS),
	.run = run,
};

HOST_COMMAND(trace_command);
