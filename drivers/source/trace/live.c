// SPDX-License-Identifier: MIT
/* 'mote trace' in the loop: the source that picks and annotates samples, and the live output. */
#include <unistd.h>

#include "core/pipe/loop.h"
#include "core/pipe/plan.h"
#include "core/text/lines.h"
#include "drivers/source/ftrace/symbols.h"
#include "drivers/source/sources.h"
#include "drivers/source/trace/syscalls.h"

static struct open_call open_calls[ALIGN_UP(CONFIG_TRACE_OPEN_CALLS, OPEN_CALL_WAYS)];
static struct trace trace;
static bool active, on_terminal;

static void print_frame(u32 pid, u64 address, bool in_kernel)
{
	struct buf *line = line_begin();
	const char *file;
	u64 offset;

	buf_pad(line, STACK_INDENT);
	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && in_kernel)
		symbols_print(line, address);
	else if (!in_kernel && (file = loop_mapped_file(pid, address, &offset)))
		buf_printf(line, "%s+0x%llx", file, offset);
	else
		buf_printf(line, "0x%llx", address);
	line_end();
}

static void print_stack(const struct record *sample)
{
	struct words chain = sample->sample.chain;
	bool in_kernel = false;

	if (IS_ENABLED(CONFIG_KERNEL_SYMBOLS) && chain.nr)
		symbols_want(sample);
	for (u32 i = 0; i < chain.nr; i++) {
		if (chain.at[i] >= PERF_CONTEXT_MAX)
			in_kernel = chain.at[i] == PERF_CONTEXT_KERNEL;
		else
			print_frame(sample->sample.pid, chain.at[i], in_kernel);
	}
}

void trace_activate(void)
{
	active = true;
}

/* 'mote record' can have the two events of system calls too, and then stores their signatures. */
static int open_source(void)
{
	for_each_event(event)
		if (active || event->layout.tracepoint)
			trace.calls = kernel_calls();
	if (!trace.calls)
		return 0;
	calls_attach(trace.calls, plan.events, plan.nr_events);
	trace.open = open_calls;
	trace.nr_open = ARRAY_SIZE(open_calls);
	trace.task_name = loop_task_name;
	trace.signature = syscall_signature;
	trace.print_stack = print_stack;
	trace.silent = plan.recording;
	return 0;
}

/* The call that @record enters or leaves, or NULL. */
static const struct call *call_of(const struct record *record)
{
	struct open_call open;

	if (!trace.calls || !calls_own(trace.calls, record->event))
		return NULL;
	calls_read(trace.calls, record->event, &record->sample, &open);
	return open.call;
}

static bool admit(const struct record *sample)
{
	const struct call *call;

	if (!active)
		return true;
	/* A BPF program may speak of one task while another runs, so its word always counts. */
	if (trace_is_full(&trace) || (!sample->event->opened && is_reader(sample->sample.pid)))
		return false;
	call = trace.calls->has_selection ? call_of(sample) : NULL;
	return !call || call->selected;
}

static void put(struct record *record)
{
	if (record_is_sample(record))
		trace_sample(&trace, record->event, record);
	else
		trace_sideband(&trace, record);
	if (trace_is_full(&trace))
		loop_stop();
}

/* What only the exit of a call can decide is left to the reader, with these options. */
static void begin_segment(void)
{
	signatures_forget();
	if (trace_settings.failure)
		emit_info(TRACE_OPTION_FACT "=failure");
	if (trace_settings.duration)
		emit_info(TRACE_OPTION_FACT "=duration=%lluns", trace_settings.duration);
	if (trace_settings.max_events)
		emit_info(TRACE_OPTION_FACT "=max-events=%llu", trace_settings.max_events);
	if (trace_settings.summary)
		emit_info(TRACE_OPTION_FACT "=summary");
	if (trace_settings.with_summary)
		emit_info(TRACE_OPTION_FACT "=with-summary");
	if (trace_settings.full_time)
		emit_info(TRACE_OPTION_FACT "=time");
}

static void annotate(const struct record *sample)
{
	const struct call *call = call_of(sample);

	if (call && sample->event == trace.calls->enter)
		signatures_emit(call);
	if (!trace_settings.max_events)
		return;
	trace_sample(&trace, sample->event, sample);
	if (trace_is_full(&trace))
		loop_stop();
}

const struct source syscall_source = {
	.open = open_source,
	.admit = admit,
	.begin_segment = begin_segment,
	.annotate = annotate,
};

static int open_output(void)
{
	on_terminal = isatty(STDOUT_FILENO);
	if (plan_is_system_wide())
		readers_find();
	return 0;
}

static int flush_output(void)
{
	int error;

	/* Someone who watches wants to see where a task waits. A file keeps each call whole. */
	if (on_terminal && trace.held && loop_now() - trace.held->time > TEXT_FLUSH_TIME)
		trace_interrupt(&trace);
	error = lines_flush();
	if (error == -EPIPE || trace_is_full(&trace))
		loop_stop();
	return error == -EPIPE ? 0 : error;
}

static int close_output(bool started)
{
	if (started)
		trace_finish(&trace);
	return flush_output();
}

const struct output trace_output = {
	.open = open_output,
	.put = put,
	.flush = flush_output,
	.close = close_output,
	.flush_time = TEXT_FLUSH_TIME,
};
