// SPDX-License-Identifier: MIT
/* mote-host trace: the lines that 'mote trace' would have printed on the device. */
#include <string.h>

#include "core/lib/message.h"
#include "core/text/lines.h"
#include "core/text/trace.h"
#include "host/registry.h"
#include "host/trace/hits.h"

#define OPEN_CALLS 65536

static GPtrArray *call_lists;
static u32 max_stack = STACK_DEPTH_MAX;

/* What the callbacks of struct trace look at. */
static struct session *session;
static const struct hit *current;

static const char *task_name(u32 pid, u32 tid)
{
	const struct task *task = session_task(session, pid, tid);

	return task->named ? task->comm : NULL;
}

static const char *signature(const struct call *call)
{
	g_autofree char *name = g_strconcat(SIGNATURE_FILE, call->name, NULL);

	return (const char *)session_file(session, name).at;
}

static void print_stack(const struct record *sample)
{
	const struct stack *stack;

	if (!sample->sample.chain.nr && !sample->sample.stack.size)
		return;
	stack = hit_exact_stack(current);
	for (unsigned int i = 0; i < min(stack->depth, max_stack); i++) {
		const struct frame *frame = stack->frames[i];
		struct buf *line = line_begin();

		buf_pad(line, STACK_INDENT);
		if (frame->named)
			buf_printf(line, "%s (%s)", frame->function, frame->object->name);
		else
			buf_printf(line, "%s+0x%llx", frame->object->name, frame->address);
		line_end();
	}
}

static int take_record(void *trace, const struct record *record)
{
	if (!record_is_sample(record) &&
	    (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_EXIT ||
	     filter_admits(session, session->time, NULL, UNKNOWN_ID)))
		trace_sideband(trace, record);
	return 0;
}

static int take_hit(void *trace, const struct hit *hit)
{
	current = hit;
	trace_sample(trace, hit->event, hit->record);
	return trace_is_full(trace) || lines_failed() ? REPLAY_STOP : 0;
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
	const struct trace_settings *given = &trace_settings;

	if (given->duration || given->max_events || given->failure || given->summary ||
	    given->with_summary || given->full_time)
		return 0;
	for (unsigned int i = 0; i < session->facts->len; i++) {
		const struct fact *fact = &g_array_index(session->facts, struct fact, i);
		g_auto(GStrv) words = g_strsplit(fact->value, "=", 2);
		const struct option_entry *option;
		int error;

		if (strcmp(fact->key, TRACE_OPTION_FACT) || !words[0])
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
		.task_name = task_name,
		.signature = signature,
		.print_stack = print_stack,
	};
	struct replay replay = { .record = take_record, .hit = take_hit, .context = &trace };
	int error = select_calls(calls);

	if (!error)
		error = apply_recorded_options();
	if (!error)
		error = session_replay(session, &replay);
	if (error)
		return error;
	trace_finish(&trace);
	error = lines_flush();
	return error == -EPIPE ? 0 : error;
}

static int run(int argc, char **argv)
{
	int error = session_open_argument(&session, argc, argv);

	if (error)
		return error;
	error = print_trace();
	session_close(session);
	return error;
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
