// SPDX-License-Identifier: MIT
/* mote ftrace: the function and function_graph tracers, with the options of 'perf ftrace'. */
#include <string.h>

#include "cmd/commands.h"
#include "cmd/common/pipeline.h"
#include "core/lib/buf.h"
#include "core/lib/glob.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/proc/meminfo.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/ftrace.h"

#define BUFFER_SIZE	(4ull * MIB)
#define BUFFER_SIZE_MIN (8 * KIB)
#define BUFFER_SIZE_MAX (1024 * MIB)
#define WORD_MAX	256

#define GRAPH_OPTS "nosleep-time, noirqs, depth=N, thresh=US"
#define FUNC_OPTS  "call-graph, irq-info"

static struct ftrace_request *const request = &ftrace_request;
static bool list_functions, reset;

static int set_tracer(const char *name)
{
	if (!strcmp(name, "function"))
		request->tracer = TRACER_FUNCTION;
	else if (!strcmp(name, "function_graph"))
		request->tracer = TRACER_GRAPH;
	else
		return misuse("no tracer '%s'\nthere are function and function_graph", name);
	return 0;
}

static int add_filter(enum ftrace_filter_kind kind, const char *patterns)
{
	if (!ftrace_next_word(&patterns))
		return misuse("an empty filter matches no function");
	if (request->nr_filters == FTRACE_MAX_FILTERS)
		return misuse("more than %d filters\nput several patterns in one, with commas",
			      FTRACE_MAX_FILTERS);
	request->filters[request->nr_filters++] = (struct ftrace_filter){ kind, patterns };
	return 0;
}

static int add_trace(const char *patterns)
{
	return add_filter(FILTER_TRACE, patterns);
}

static int add_notrace(const char *patterns)
{
	return add_filter(FILTER_NOTRACE, patterns);
}

static int add_graph(const char *patterns)
{
	return add_filter(FILTER_GRAPH, patterns);
}

static int add_nograph(const char *patterns)
{
	return add_filter(FILTER_NOGRAPH, patterns);
}

static bool has_filter(enum ftrace_filter_kind kind)
{
	for (unsigned int i = 0; i < request->nr_filters; i++)
		if (request->filters[i].kind == kind)
			return true;
	return false;
}

static bool set_flag(const char *word, const char *name, bool *flag)
{
	return !strcmp(word, name) && (*flag = true);
}

static bool set_number(const char *word, const char *key, u32 *number)
{
	u64 value;

	if (!scan_literal(&word, key) || !parse_number(word, &value) || value > INT32_MAX)
		return false;
	*number = value;
	return true;
}

static bool set_graph_opt(const char *word)
{
	return set_flag(word, "nosleep-time", &request->nosleep_time) ||
	       set_flag(word, "noirqs", &request->noirqs) ||
	       set_number(word, "depth=", &request->depth) ||
	       set_number(word, "thresh=", &request->thresh);
}

static bool set_func_opt(const char *word)
{
	return set_flag(word, "call-graph", &request->call_graph) ||
	       set_flag(word, "irq-info", &request->irq_info);
}

static int set_each(const char *list, bool (*set)(const char *word), const char *valid)
{
	for (size_t length; (length = ftrace_next_word(&list)); list += length) {
		BUF(word, WORD_MAX);

		buf_add(&word, list, length);
		if (!set(word.text))
			return misuse("no sub-option '%s'\nthere are %s", word.text, valid);
	}
	return 0;
}

static int set_graph_opts(const char *list)
{
	return set_each(list, set_graph_opt, GRAPH_OPTS);
}

static int set_func_opts(const char *list)
{
	return set_each(list, set_func_opt, FUNC_OPTS);
}

static int check_request(char **command)
{
	bool graph = request->tracer == TRACER_GRAPH;
	bool everyone = !plan.target.pids && !plan.target.tids &&
			(plan.target.all_cpus || plan.target.cpus || !command[0]);

	if (!graph && (request->depth || request->thresh || request->nosleep_time ||
		       request->noirqs || has_filter(FILTER_GRAPH) || has_filter(FILTER_NOGRAPH)))
		return misuse("-G, -g and --graph-opts are for -t function_graph");
	if (graph && (request->call_graph || request->irq_info))
		return misuse("--func-opts is for -t function");
	if (request->call_graph && everyone && !has_filter(FILTER_TRACE) && !request->force)
		return misuse("a stack for every call of every task can stall the system\n"
			      "name functions with -T, or insist with --force");
	return 0;
}

static int size_buffers(void)
{
	u64 size = request->buffer_size ?: BUFFER_SIZE;
	int fitting;

	if (size < BUFFER_SIZE_MIN || size > BUFFER_SIZE_MAX)
		return misuse("the buffer size must be from 8K to 1G");
	fitting = meminfo_fit_buffers(size, request->buffer_size);
	request->buffer_size = max(fitting, 0);
	return min(fitting, 0);
}

struct listing {
	char **patterns;
	bool found;
};

/* A line is a name, and perhaps a module. Weak functions that lost out have a made-up name. */
static int list_function(void *context, const char *line)
{
	struct listing *listing = context;
	char **pattern = listing->patterns;
	BUF(name, WORD_MAX);

	buf_add(&name, line, strcspn(line, " "));
	while (*pattern && !glob_matches(*pattern, name.text))
		pattern++;
	if ((*pattern || !listing->patterns[0]) &&
	    !scan_literal(&line, "__ftrace_invalid_address")) {
		print("%s\n", line);
		listing->found = true;
	}
	return 0;
}

static int list(char **patterns)
{
	struct listing listing = { patterns, false };
	int error = tracefs_require();

	if (error)
		return error;
	error = file_each_line(list_function, &listing, TRACEFS("available_filter_functions"));
	if (error)
		return fail(-error, "cannot list the kernel's functions: %m\n%s",
			    permission_denied(error) ?
				    permission_cure("run as root") :
				    "it takes CONFIG_FUNCTION_TRACER and CONFIG_DYNAMIC_FTRACE");
	return listing.found ? 0 : fail(ENOENT, "no function that can be traced matches");
}

static int run(int argc, char **argv)
{
	if (list_functions)
		return list(argv);
	if (reset)
		return argc ? misuse("--reset takes no command") : ftrace_reset();
	request->tracer = request->tracer ?: TRACER_GRAPH;
	return check_request(argv) ?: size_buffers() ?: pipeline_run(argv, &ftrace_text);
}

static const struct option_entry ftrace_options[] = {
	OPTION(CALL, "t", "tracer", "NAME", set_tracer, "function, or function_graph (default)"),
	OPTION(CALL, "T", "trace-funcs", "GLOBS", add_trace, "trace only these functions"),
	OPTION(CALL, "N", "notrace-funcs", "GLOBS", add_notrace, "do not trace these"),
	OPTION(CALL, "G", "graph-funcs", "GLOBS", add_graph, "trace only these and their callees"),
	OPTION(CALL, "g", "nograph-funcs", "GLOBS", add_nograph,
	       "leave out these and their callees"),
	OPTION(CALL, "", "graph-opts", "LIST", set_graph_opts, GRAPH_OPTS),
	OPTION(UINT, "", "graph-depth", "N", &ftrace_request.depth, "follow calls only N deep"),
	OPTION(CALL, "", "func-opts", "LIST", set_func_opts, FUNC_OPTS),
	OPTION(SIZE, "m", "buffer-size", "BYTES", &ftrace_request.buffer_size,
	       "the kernel's buffer for each CPU (default 4M)"),
	OPTION(FLAG, "", "inherit", "", &ftrace_request.inherit,
	       "trace new children and threads too"),
	OPTION(FLAG, "", "force", "", &ftrace_request.force, "take over a tracer that is in use"),
	OPTION(FLAG, "F", "funcs", "", &list_functions,
	       "list functions: all, or by the globs given"),
	OPTION(FLAG, "", "reset", "", &reset, "restore the settings that a killed run left"),
	OPTION_END,
};

const struct command ftrace_command = {
	.name = "ftrace",
	.usage = "[-- COMMAND]",
	.summary = "trace the kernel's function calls",
	.options = OPTION_TABLES(ftrace_options, target_options, event_options, sink_options,
				 recorder_options),
	.runs_command = true,
	.run = run,
};
