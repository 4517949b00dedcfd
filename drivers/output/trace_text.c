// SPDX-License-Identifier: MIT
/* 'mote trace' in the loop: the source that picks samples, their describer, and the live output. */
#include <unistd.h>

#include "core/recorder/emit.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/kernel_names.h"
#include "drivers/describe/task_scan.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"
#include "drivers/source/trace/call_events.h"

static struct open_call open_calls[ALIGN_UP(CONFIG_TRACE_OPEN_CALLS, OPEN_CALL_WAYS)];
static struct loop *source_loop;
static struct printer printer;
static struct trace trace;
static bool active, on_terminal;

const struct option_entry trace_options[] = { TRACE_OPTIONS(trace.settings), OPTION_END };

static void print_frame(struct printer *to, u32 pid, u64 address, bool in_kernel)
{
	struct buf *line = frame_begin(to);
	const char *file;
	u64 offset;

	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && in_kernel)
		kernel_name_print(line, address);
	else if (!in_kernel &&
		 (file = tasks_mapped_file(source_loop->tasks, pid, address, &offset)))
		text_unnamed_frame(line, file, offset);
	else
		text_unnamed_frame(line, NULL, address);
	line_end(to);
}

static void print_stack(void *context, struct printer *to, const struct record *sample)
{
	struct words chain = sample->sample.chain;
	bool in_kernel = false;

	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && chain.nr)
		kernel_names_want(NULL, sample);
	for (u32 i = 0; i < chain.nr; i++) {
		if (chain.at[i] >= PERF_CONTEXT_MAX)
			in_kernel = chain.at[i] == PERF_CONTEXT_KERNEL;
		else
			print_frame(to, sample->sample.pid, chain.at[i], in_kernel);
	}
}

static const char *task_name(void *context, u32 pid, u32 tid)
{
	return tasks_name(source_loop->tasks, pid, tid);
}

static const char *signature(void *context, const struct call *call)
{
	return syscall_signature(call);
}

static const struct printer_ops printer_ops = {
	.task_name = task_name,
	.signature = signature,
	.print_stack = print_stack,
};

void trace_activate(void)
{
	active = true;
}

bool trace_only_counts(void)
{
	return trace.settings.summary;
}

/* The call that @record enters or leaves, or NULL. */
static const struct call *call_of(const struct record *record)
{
	if (!trace.calls || !calls_own(trace.calls, record->event))
		return NULL;
	return calls_identify(trace.calls, record->event, &record->sample);
}

static bool admit(const struct record *sample)
{
	const struct call *call;

	/* A BPF program may speak of one task while another runs, so its word always counts. */
	if (trace_is_full(&trace) || (!sample->event->opened && is_reader(sample->sample.pid)))
		return false;
	call = trace.calls->has_selection ? call_of(sample) : NULL;
	return !call || call->selected;
}

/* 'mote record' can have the two events of system calls too, and then stores their signatures. */
static int open_source(struct loop *loop)
{
	source_loop = loop;
	if (active)
		loop_add_filter(loop, admit);
	printer.ops = &printer_ops;
	trace.printer = &printer;
	for_each_event(event)
		if (active || event->layout.tracepoint)
			trace.calls = kernel_calls();
	if (!trace.calls)
		return 0;
	calls_attach(trace.calls, plan.events, plan.nr_events);
	trace.open = open_calls;
	trace.nr_open = ARRAY_SIZE(open_calls);
	trace.silent = plan.recording;
	return 0;
}

/* A recorder has to know each thread's call only to tell apart those that are selected. */
static bool follows_calls(void)
{
	return trace.settings.max_events || (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) &&
					     arguments_wanted && trace.calls->has_selection);
}

bool trace_shows_call_of(const struct record *sample)
{
	if (trace_is_full(&trace) || is_reader(sample->sample.pid))
		return false;
	return !trace.calls->has_selection || trace_is_in_call(&trace, sample->sample.tid);
}

static void put(struct output *output, struct record *record)
{
	if (record_is_sample(record))
		trace_sample(&trace, record->event, record);
	else
		trace_sideband(&trace, record);
	if (trace_is_full(&trace))
		loop_stop(source_loop);
}

/* What only the exit of a call can decide is left to the reader, with these options. */
static void begin_segment(struct recorder *recorder)
{
	if (trace.settings.failure)
		emit_info(recorder, TRACE_OPTION_INFO "=failure");
	if (trace.settings.duration)
		emit_info(recorder, TRACE_OPTION_INFO "=duration=%lluns", trace.settings.duration);
	if (trace.settings.max_events)
		emit_info(recorder, TRACE_OPTION_INFO "=max-events=%llu",
			  trace.settings.max_events);
	if (trace.settings.summary)
		emit_info(recorder, TRACE_OPTION_INFO "=summary");
	if (trace.settings.with_summary)
		emit_info(recorder, TRACE_OPTION_INFO "=with-summary");
	if (trace.settings.full_time)
		emit_info(recorder, TRACE_OPTION_INFO "=time");
}

static bool describe_sample(struct recorder *recorder, const struct record *sample)
{
	if (!trace.calls)
		return false;
	if (sample->event == trace.calls->enter)
		signature_describe(recorder, call_of(sample));
	if (!follows_calls() || recorder->tier != BLOCK_DETAIL)
		return sample->event == trace.calls->enter;
	trace_sample(&trace, sample->event, sample);
	if (trace_is_full(&trace))
		loop_stop(source_loop);
	return true;
}

const struct source syscall_source = {
	.open = open_source,
};

const struct describer syscall_describer = {
	.begin_segment = begin_segment,
	.describe_sample = describe_sample,
};

static int open_output(struct output *output, struct loop *loop)
{
	on_terminal = isatty(STDOUT_FILENO);
	if (plan_is_system_wide())
		readers_find();
	return 0;
}

static void synthesize(struct output *output)
{
	scan_target(source_loop, NULL);
}

static int flush_output(struct output *output)
{
	int error;

	/* Someone who watches wants to see where a task waits. A file keeps each call whole. */
	if (on_terminal && trace.held && plan_now() - trace.held->time > TEXT_FLUSH_TIME)
		trace_interrupt(&trace);
	error = printer_flush(&printer);
	if (printer_is_closed(&printer) || trace_is_full(&trace))
		loop_stop(source_loop);
	return error;
}

static int close_output(struct output *output, bool started)
{
	if (started)
		trace_finish(&trace);
	return flush_output(output);
}

struct output trace_output = {
	.open = open_output,
	.synthesize = synthesize,
	.put = put,
	.flush = flush_output,
	.close = close_output,
	.flush_time = TEXT_FLUSH_TIME,
};
