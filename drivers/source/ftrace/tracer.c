// SPDX-License-Identifier: MIT
/*
 * Every setting that bears on the tracer is given its value, asked for or not: what somebody left
 * in it must not change the trace. The journal undoes them in reverse, so the tracer stops first.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/ftrace/entry.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/trace_pipe.h"
#include "drivers/source/ftrace/tracer.h"

#define PATTERN_MAX   256
#define ID_MAX_DIGITS 12

/* The graph filters are global, even where an instance can run the tracer. */
static const char *const filter_files[NR_FILTER_KINDS] = {
	[FILTER_TRACE] = "set_ftrace_filter",
	[FILTER_NOTRACE] = "set_ftrace_notrace",
	[FILTER_GRAPH] = "/set_graph_function",
	[FILTER_NOGRAPH] = "/set_graph_notrace",
};

const char *tracer_name(enum ftrace_tracer tracer)
{
	return tracer == TRACER_GRAPH ? "function_graph" : "function";
}

bool tracer_is_available(const struct trace_buffer *buffer)
{
	char text[SETTING_VALUE_MAX];
	BUF(word, PATTERN_MAX);

	/* The list ends with nop, so a blank follows each of the others. */
	buf_printf(&word, "%s ", tracer_name(ftrace_request.tracer));
	buffer_read(buffer, "available_tracers", text, sizeof(text));
	return strstr(text, word.text);
}

static int add_event(enum ftrace_kind kind)
{
	const char *name = ftrace_event_names[kind];
	struct event *event = plan_add_event(name, strlen(name));
	int error = event ? tracefs_load_event(event, name) : -ENOSPC;

	if (!error)
		trace_pipe_take_event(event);
	return error;
}

int tracer_add_events(enum ftrace_tracer tracer, bool with_stacks)
{
	if (tracer == TRACER_GRAPH)
		return add_event(FTRACE_ENTRY) ?: add_event(FTRACE_EXIT);
	return add_event(FTRACE_CALL) ?: with_stacks ? add_event(FTRACE_STACK) : 0;
}

/* Without O_TRUNC, a write adds to a list. */
static int append(const struct trace_buffer *buffer, const char *name, const struct buf *words)
{
	BUF(path, SETTING_NAME_MAX);
	int fd = setting_open(buffer_path(buffer, &path, name), O_WRONLY | O_APPEND), error;

	if (fd < 0)
		return fd;
	error = write_all(fd, words->text, words->length);
	close(fd);
	return error;
}

static int add_pattern(const struct trace_buffer *buffer, const char *file, const char *text,
		       int length)
{
	BUF(pattern, PATTERN_MAX);
	const char *colon;
	int error = -EINVAL;

	/* Without the newline the kernel would match at close(), which has no way to fail. */
	buf_add(&pattern, text, length);
	buf_putc(&pattern, '\n');
	/* To the kernel these would be a removal, a trigger that outlives us, and an index. */
	colon = strchr(pattern.text, ':');
	if (text[0] != '!' && (!colon || scan_literal(&colon, ":mod:")) &&
	    (text[0] < '0' || text[0] > '9') && !buf_full(&pattern))
		error = append(buffer, file, &pattern);
	if (!error)
		return 0;
	if (error != -EINVAL)
		return fail(-error, "cannot set the filter '%.*s': %m", length, text);
	return fail(ENOENT,
		    "no function that can be traced matches '%.*s'\n"
		    "'mote ftrace -F PATTERN' lists them; inlined functions are not among them",
		    length, text);
}

static int add_patterns(const struct trace_buffer *buffer, const struct ftrace_filter *filter)
{
	const char *file = filter_files[filter->kind], *at = filter->patterns;
	char first[PATTERN_MAX];

	for (int length; (length = ftrace_next_word(&at)); at += length) {
		int error = add_pattern(buffer, file, at, length);

		if (error)
			return error;
	}
	/* An empty list selects everything. One that waits for a module has a colon. */
	buffer_read(buffer, file, first, sizeof(first));
	if (!first[0] || first[0] == '#' || first[strcspn(first, ":\n")] == ':')
		return fail(ENOENT, "the filter '%s' matches no function\nis its module loaded?",
			    filter->patterns);
	return 0;
}

static int set_filters(struct trace_buffer *buffer)
{
	const struct ftrace_request *request = &ftrace_request;
	int nr_kinds = request->tracer == TRACER_GRAPH ? NR_FILTER_KINDS : FILTER_GRAPH;
	int error = 0;

	if (!buffer_has(buffer, filter_files[FILTER_TRACE]))
		return request->nr_filters ? fail(ENOENT, "this kernel cannot filter functions\n"
							  "build it with CONFIG_DYNAMIC_FTRACE") :
					     0;
	for (int kind = 0; kind < nr_kinds && !error; kind++)
		error = buffer_set(buffer, filter_files[kind], "");
	for (unsigned int i = 0; i < request->nr_filters && !error; i++)
		error = add_patterns(buffer, &request->filters[i]);
	return error;
}

struct task_list {
	const struct trace_buffer *buffer;
	struct buf ids;
	unsigned int count;
};

/* Each write waits for a grace period, so ids go in bulk. */
static int write_tasks(struct task_list *list)
{
	int error = append(list->buffer, "set_ftrace_pid", &list->ids);

	buf_cut(&list->ids, 0);
	return error;
}

static int add_task(void *context, const char *id)
{
	struct task_list *list = context;

	list->count++;
	buf_printf(&list->ids, "%s ", id);
	return list->ids.length + ID_MAX_DIGITS < list->ids.size ? 0 : write_tasks(list);
}

static int add_tasks(struct task_list *list, const char *ids, bool with_threads)
{
	u32 first, last;
	int error = 0;

	while (ids && !error && scan_range(&ids, &first, &last)) {
		for (u64 id = first; id <= last && !error; id++) {
			BUF(text, ID_MAX_DIGITS);

			buf_printf(&text, "%llu", id);
			error = with_threads ?
					file_each_entry(add_task, list, "/proc/%llu/task", id) :
					add_task(list, text.text);
		}
	}
	return error;
}

/* A list whose tasks have all exited reads as empty, and lets nothing through. */
static int clear_tasks(struct trace_buffer *buffer)
{
	int error = buffer_set(buffer, "set_ftrace_pid", "");

	if (error || buffer_is(buffer, "set_ftrace_pid", "no pid"))
		return error;
	error = buffer_write(buffer, "set_ftrace_pid", "");
	return error ? fail(-error, "cannot clear set_ftrace_pid: %m") : 0;
}

static int set_tasks(struct trace_buffer *buffer)
{
	char storage[SETTING_VALUE_MAX];
	struct task_list list = { .buffer = buffer, .ids = buf_init(storage, sizeof(storage)) };
	BUF(child, ID_MAX_DIGITS);
	int error = clear_tasks(buffer);

	if (!error && buffer_has(buffer, "set_ftrace_notrace_pid"))
		error = buffer_set(buffer, "set_ftrace_notrace_pid", "");
	if (!error && (ftrace_request.inherit || buffer_has(buffer, "options/function-fork")))
		error = buffer_set_flag(buffer, "options/function-fork", ftrace_request.inherit);
	if (error || plan_is_system_wide())
		return error;

	if (plan_traces_child())
		buf_printf(&child, "%d", plan.target.child);
	error = add_tasks(&list, child.text, false)		  ?:
			add_tasks(&list, plan.target.tids, false) ?:
			add_tasks(&list, plan.target.pids, true)  ?:
			list.count				  ? write_tasks(&list) :
								    -ESRCH;
	return error ? fail(-error, "cannot limit the tracer to the target's tasks: %m") : 0;
}

static int start_graph(struct trace_buffer *buffer)
{
	const struct ftrace_request *request = &ftrace_request;

	/* With return addresses, entries are of another type. Arguments only make them longer. */
	return buffer_clear_flag(buffer, "options/funcgraph-retaddr")			     ?:
		       buffer_clear_flag(buffer, "options/funcgraph-args")		     ?:
		       buffer_set_flag(buffer, "options/sleep-time", !request->nosleep_time) ?:
		       buffer_set_flag(buffer, "options/funcgraph-irqs", !request->noirqs)   ?:
		       buffer_set_number(buffer, "/max_graph_depth", request->depth)	     ?:
		       buffer_set_number(buffer, "/tracing_thresh", request->thresh)	     ?:
		       buffer_set(buffer, "current_tracer", tracer_name(TRACER_GRAPH));
}

/* In an old kernel's instance, stacks begin only if the option changes while the tracer runs. */
static int start_function(struct trace_buffer *buffer)
{
	return buffer_clear_flag(buffer, "options/func-no-repeats")			  ?:
		       buffer_clear_flag(buffer, "options/func-args")			  ?:
		       buffer_set_flag(buffer, "options/func_stack_trace", false)	  ?:
		       buffer_set(buffer, "current_tracer", tracer_name(TRACER_FUNCTION)) ?:
		       buffer_set_flag(buffer, "options/func_stack_trace",
				       ftrace_request.call_graph);
}

int tracer_set_up(struct trace_buffer *buffer)
{
	int error = set_filters(buffer)	      ?:
			    set_tasks(buffer) ?:
						buffer_set_cpus(buffer, plan.target.cpus);

	if (error)
		return error;
	return ftrace_request.tracer == TRACER_GRAPH ? start_graph(buffer) : start_function(buffer);
}

int tracer_leave_out_mote(struct trace_buffer *buffer)
{
	BUF(ids, MAX_OWN_THREADS * (ID_MAX_DIGITS + 1));

	if (!plan_is_system_wide() || !buffer_has(buffer, "set_ftrace_notrace_pid"))
		return 0;
	for (const pid_t *tid = plan.own_tids; *tid; tid++)
		buf_printf(&ids, ids.length ? " %d" : "%d", *tid);
	return buffer_set(buffer, "set_ftrace_notrace_pid", ids.text);
}
