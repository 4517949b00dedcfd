// SPDX-License-Identifier: MIT
#include "core/lib/message.h"
#include "core/text/annotation.h"
#include "core/text/trace_printer.h"

#define TIME_WIDTH     10
#define DURATION_WIDTH 6
#define NO_DURATION    (-1)
#define NEVER_RETURNS  "exit\0exit_group\0"
#define EXECS	       "execve*\0"

static bool prints_lines(const struct trace *trace)
{
	return !trace->silent && !trace->settings.summary;
}

/* Whether a call's exit decides if it is shown, so that nothing can be shown before. */
static bool exit_decides(const struct trace *trace)
{
	return trace->settings.failure || trace->settings.duration;
}

static struct buf *begin_timed_line(struct trace *trace, u64 time, s64 duration)
{
	struct buf *line = line_begin(trace->printer);

	if (!trace->has_origin && !trace->settings.full_time)
		trace->origin = time;
	trace->has_origin = true;
	text_milliseconds(line, TIME_WIDTH, time - trace->origin);
	if (duration != NO_DURATION) {
		buf_puts(line, " (");
		text_milliseconds(line, DURATION_WIDTH, duration);
		buf_puts(line, " ms): ");
	} else {
		buf_puts(line, trace->calls->enter ? " (         ): " : " ");
	}
	return line;
}

/* Counts a line, and starts it with its time and task. NULL if it is not to be printed. */
static struct buf *begin_task_line(struct trace *trace, u64 time, s64 duration, u32 pid, u32 tid)
{
	const struct printer *printer = trace->printer;
	const char *name;
	struct buf *line;

	if (trace_is_full(trace))
		return NULL;
	trace->nr_lines++;
	if (!prints_lines(trace))
		return NULL;
	line = begin_timed_line(trace, time, duration);
	name = tid ? printer->ops->task_name(printer->context, pid, tid) : "swapper";
	buf_printf(line, "%s/%d ", name ? name : "?", (s32)tid);
	return line;
}

static void end_sample_line(const struct trace *trace, const struct record *sample)
{
	struct printer *printer = trace->printer;

	line_end(printer);
	if (printer->ops->print_stack)
		printer->ops->print_stack(printer->context, printer, sample);
}

/* A line that continues a call repeats its paths, so that they stand beside the result. */
static void add_call(const struct trace *trace, struct buf *line, const struct open_call *open,
		     bool continues)
{
	const struct printer *printer = trace->printer;
	const char *signature = open->call->name ?
					printer->ops->signature(printer->context, open->call) :
					NULL;

	buf_puts(line, continues ? " ... [continued]: " : "");
	text_call_name(line, open);
	buf_putc(line, '(');
	text_call_arguments(line, trace->calls, open, signature, continues);
	buf_putc(line, ')');
}

void trace_interrupt(struct trace *trace)
{
	const struct open_call *open = trace->held;
	struct buf *line;

	if (!open)
		return;
	trace->held = NULL;
	line = begin_task_line(trace, trace->held_again ?: open->time, NO_DURATION, open->pid,
			       open->tid);
	if (!line)
		return;
	add_call(trace, line, open, trace->held_again);
	buf_puts(line, call_is(open->call, NEVER_RETURNS) ? " = ?" : " ...");
	line_end(trace->printer);
}

/* The slot of @tid's open call; else a free one, or the oldest. */
static struct open_call *find_slot(const struct trace *trace, u32 tid)
{
	struct open_call *set = trace->open +
				(size_t)(tid % (trace->nr_open / OPEN_CALL_WAYS)) * OPEN_CALL_WAYS;
	struct open_call *oldest = set;

	for (struct open_call *slot = set; slot < set + OPEN_CALL_WAYS; slot++) {
		if (slot->call && slot->tid == tid)
			return slot;
		if (oldest->call && (!slot->call || slot->time < oldest->time))
			oldest = slot;
	}
	return oldest;
}

static struct open_call *find_open(const struct trace *trace, u32 tid)
{
	struct open_call *slot = find_slot(trace, tid);

	return slot->call && slot->tid == tid ? slot : NULL;
}

static struct open_call *keep_open(struct trace *trace, const struct open_call *open)
{
	struct open_call *slot = find_slot(trace, open->tid);

	trace->nr_forgotten += slot->call && slot->tid != open->tid;
	if (slot == trace->held)
		trace_interrupt(trace);
	*slot = *open;
	return slot;
}

static void hold(struct trace *trace, struct open_call *open, u64 again)
{
	if (!open->call->selected || exit_decides(trace))
		return;
	trace->held = open;
	trace->held_again = again;
}

static void put_enter(struct trace *trace, const struct open_call *entry)
{
	if (entry->call->selected)
		trace_interrupt(trace);
	hold(trace, keep_open(trace, entry), 0);
}

/* If the call's line is out already, another shows the path: the call may never return. */
static void put_argument(struct trace *trace, u32 tid, const struct record *note)
{
	struct open_call *open = find_open(trace, tid);

	if (!open || !open->call->selected || open->time < trace->last_loss ||
	    !copies_add(&trace->calls->copies, open, note) || open == trace->held)
		return;
	trace_interrupt(trace);
	hold(trace, open, note->sample.time);
}

/* sigreturn leaves with no number, and an exec with that of either ABI. */
static bool is_exit_of(const struct trace *trace, const struct open_call *exit,
		       const struct open_call *open)
{
	if (open->time < trace->last_loss)
		return false;
	if (exit->number == open->number || exit->number == SYSCALL_NONE)
		return true;
	return open->has_execed && (call_is(calls_find(trace->calls, exit->number, false), EXECS) ||
				    call_is(calls_find(trace->calls, exit->number, true), EXECS));
}

static void count_call(struct call *call, s64 duration, s64 result)
{
	call->count++;
	call->errors += call_failed(result);
	if (duration == NO_DURATION)
		return;
	call->total_time += duration;
	call->max_time = max(call->max_time, (u64)duration);
	if (!call->timed++ || (u64)duration < call->min_time)
		call->min_time = duration;
}

static bool is_wanted(const struct trace *trace, const struct open_call *open, s64 duration,
		      s64 result)
{
	return open->call->selected && (!trace->settings.failure || call_failed(result)) &&
	       (!trace->settings.duration ||
		(duration != NO_DURATION && (u64)duration > trace->settings.duration));
}

static void print_exit(struct trace *trace, const struct open_call *open,
		       const struct record *sample)
{
	u64 now = sample->sample.time;
	s64 duration = open->entered ? (s64)(now - min(open->time, now)) : NO_DURATION;
	s64 result = calls_result(trace->calls, open, &sample->sample);
	bool is_whole = open == trace->held ? !trace->held_again :
					      open->entered && exit_decides(trace);
	struct buf *line;

	if (!is_wanted(trace, open, duration, result) || trace_is_full(trace))
		return;
	count_call(open->call, duration, result);
	if (open == trace->held)
		trace->held = NULL;
	trace_interrupt(trace);

	line = begin_task_line(trace, is_whole ? open->time : now, duration, open->pid, open->tid);
	if (!line)
		return;
	add_call(trace, line, open, !is_whole);
	buf_puts(line, " = ");
	text_call_result(line, trace->calls, open, result);
	end_sample_line(trace, sample);
}

static void close_call(struct trace *trace, struct open_call *open)
{
	if (!open)
		return;
	if (open == trace->held)
		trace_interrupt(trace);
	if (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) && open->has_copies)
		copies_release(&trace->calls->copies, open);
	open->call = NULL;
}

bool trace_is_in_call(const struct trace *trace, u32 tid)
{
	return find_open(trace, tid);
}

void trace_skip(struct trace *trace, const struct event *event, const struct record *sample)
{
	if (calls_own(trace->calls, event))
		close_call(trace, find_open(trace, sample->sample.tid));
}

static void put_exit(struct trace *trace, const struct open_call *exit, const struct record *sample)
{
	struct open_call *open = find_open(trace, exit->tid);

	print_exit(trace, open && is_exit_of(trace, exit, open) ? open : exit, sample);
	close_call(trace, open);
}

void trace_sample(struct trace *trace, const struct event *event, const struct record *sample)
{
	const struct sample *fields = &sample->sample;
	struct open_call call;
	struct buf *line;

	if (calls_own(trace->calls, event)) {
		calls_read(trace->calls, event, fields, &call);
		if (call.entered)
			put_enter(trace, &call);
		else
			put_exit(trace, &call, sample);
		return;
	}

	trace_interrupt(trace);
	line = begin_task_line(trace, fields->time, NO_DURATION, fields->pid, fields->tid);
	if (!line)
		return;
	text_event(line, event, sample, trace->calls->kernel);
	end_sample_line(trace, sample);
}

/* The command's own exec has no entry, as tracing starts in the middle of it. */
static void note_exec(struct trace *trace, const struct comm_body *task, u64 time)
{
	const struct arch_abi *kernel = trace->calls->kernel;
	struct open_call *open = find_open(trace, task->tid);

	if (open && call_is(open->call, EXECS)) {
		open->has_execed = true;
	} else if (kernel) {
		struct open_call exec = { .time = time, .pid = task->pid, .tid = task->tid };

		exec.has_execed = true;
		exec.number = syscall_number(kernel, "execve");
		exec.call = calls_find(trace->calls, exec.number, kernel->word_size == sizeof(u32));
		keep_open(trace, &exec);
	}
}

static void print_note(struct trace *trace, const struct record *record)
{
	BUF(text, TEXT_LINE_MAX);
	BUF(writer, COMM_SIZE * 8);
	struct annotation mark;
	bool had_origin;

	if (!text_note(&text, record))
		return;
	trace_interrupt(trace);
	if (record_lost_count(record) || record->type == NOTE_LOSS)
		trace->last_loss = record->sample.time;
	if (!prints_lines(trace) || trace_is_full(trace))
		return;
	/* Notes pass a closed gate, so they must not start the time. */
	had_origin = trace->has_origin;
	if (annotation_read(record, &mark) && mark.tid)
		buf_printf(
			&writer, "%s/%u ",
			trace->printer->ops->task_name(trace->printer->context, mark.value, mark.tid) ?:
				"?",
			mark.tid);
	buf_printf(begin_timed_line(trace, record->sample.time, NO_DURATION), "%s%s", writer.text,
		   text.text);
	line_end(trace->printer);
	trace->has_origin = had_origin;
}

void trace_sideband(struct trace *trace, const struct record *record)
{
	const void *body = record->body.at;

	if (IS_ENABLED(CONFIG_TRACE_ARGUMENTS) && argument_tid(record))
		put_argument(trace, argument_tid(record), record);
	else if (record->type == PERF_RECORD_EXIT && record->body.size >= sizeof(struct task_body))
		close_call(trace, find_open(trace, ((const struct task_body *)body)->tid));
	else if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC &&
		 record->body.size >= sizeof(struct comm_body) && trace->calls->enter)
		note_exec(trace, body, record->sample.time);
	else
		print_note(trace, record);
}

void trace_finish(struct trace *trace)
{
	trace_interrupt(trace);
	if (trace->silent)
		return;
	if (trace->settings.summary || trace->settings.with_summary)
		calls_print_summary(trace->calls, trace->printer);
	if (trace->nr_forgotten)
		say("%llu calls have no duration: too many threads were in a call at once",
		    trace->nr_forgotten);
}
