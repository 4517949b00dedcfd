// SPDX-License-Identifier: MIT
/* Decides which trace buffers a run needs and may have, and sees them through it. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/ftrace/entry.h"
#include "core/ftrace/trace_clock.h"
#include "core/lib/message.h"
#include "core/recorder/emit.h"
#include "drivers/describe/describers.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/noise_tracer.h"
#include "drivers/source/ftrace/trace_pipe.h"
#include "drivers/source/ftrace/tracer.h"
#include "drivers/source/sources.h"

#define MARKER_BUFFER_SIZE (256 * KIB)
#define CLOCK_INTERVAL	   NSEC_PER_SEC
/* What only perf can add to a tracepoint's samples. */
#define PERF_ONLY \
	(PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_READ)

struct ftrace_request ftrace_request;
bool ftrace_adopt_boot, ftrace_markers;

static struct trace_buffer top = { .folder = "", .journal.name = "mote-ftrace.undo" };
static struct trace_buffer instance = { .folder = INSTANCE "/",
					.journal.name = "mote-instance.undo" };
static struct trace_buffer *tracing; /* the one with the tracer */
static bool adopted;
static s64 boot_offset;
static int free_buffer = -1;

static int claim(struct trace_buffer *buffer)
{
	int result = journal_claim(&buffer->journal);

	if (result > 0)
		say("restored the tracer's settings that a killed run had left");
	return result;
}

static int refuse_second_mote(int error)
{
	return error == -EBUSY ?
		       fail(EBUSY,
			    "another mote is using ftrace\nstop it or, if it is a daemon, set 'markers = no'") :
		       error;
}

int ftrace_reset(void)
{
	int first = claim(&instance), second = first >= 0 || first == -EBUSY ? claim(&top) : 0;

	journal_undo(&instance.journal);
	journal_undo(&top.journal);
	if (!first && !second)
		say("nothing to restore");
	if (second < 0 && second != -EBUSY)
		return second;
	return first > 0 || second > 0 ? 0 : refuse_second_mote(min(first, second));
}

static bool has_events(const struct trace_buffer *buffer)
{
	char first[2];

	return buffer_read(buffer, "set_event", first, sizeof(first)) > 0;
}

static bool runs_tracer(const struct trace_buffer *buffer)
{
	return !buffer_is(buffer, "current_tracer", "nop");
}

static int find_graph_instance(void *context, const char *name)
{
	char tracer[SETTING_NAME_MAX];

	return file_read(tracer, sizeof(tracer), TRACEFS("instances/%s/current_tracer", name)) >
		       0 &&
	       strstr(tracer, tracer_name(TRACER_GRAPH));
}

/* function_graph has global settings, which it shares with the top level's latency tracers too. */
static int check_unused(void)
{
	bool graph = ftrace_request.tracer == TRACER_GRAPH;
	const char *user = NULL;

	if ((tracing == &top || graph) && runs_tracer(&top))
		user = "current_tracer is not nop";
	else if (tracing == &top && has_events(&top))
		user = "events are enabled in set_event";
	else if (graph && file_each_entry(find_graph_instance, NULL, TRACEFS("instances")) > 0)
		user = "an instance runs function_graph";
	if (!user || ftrace_request.force)
		return 0;
	return fail(EBUSY,
		    "somebody else is using ftrace: in %s, %s\n"
		    "stop that, or take it over with --force",
		    tracefs_root, user);
}

static int check_kernel(void)
{
	s64 enabled;

	if (!tracer_is_available(&top))
		return fail(ENOENT,
			    "this kernel has no %s tracer\nbuild it with CONFIG_FUNCTION_%sTRACER",
			    tracer_name(ftrace_request.tracer),
			    ftrace_request.tracer == TRACER_GRAPH ? "GRAPH_" : "");
	if (file_read_number(&enabled, "/proc/sys/kernel/ftrace_enabled") >= 0 && !enabled)
		return fail(EPERM, "function tracing is switched off\n"
				   "switch it on with 'sysctl kernel.ftrace_enabled=1'");
	return 0;
}

/* Only an instance itself can say which tracers it takes: function_graph from Linux 6.11. */
static int choose_buffer(void)
{
	int top_error, error = claim(&instance);

	if (error < 0)
		return refuse_second_mote(error);
	top_error = claim(&top);
	error = top_error < 0 && top_error != -EBUSY ? top_error : check_kernel();
	if (error)
		return error;

	if (!journal_mkdir(&instance.journal, INSTANCE) && tracer_is_available(&instance)) {
		journal_undo(&top.journal);
		tracing = &instance;
		/* Should mote be killed, closing this file stops the trace and frees its memory. */
		if (!buffer_write(&instance, "options/disable_on_free", "1"))
			free_buffer = setting_open(INSTANCE "/free_buffer", O_WRONLY);
		return 0;
	}
	journal_undo(&instance.journal);
	tracing = &top;
	return refuse_second_mote(min(top_error, 0));
}

static int open_tracer(struct loop *loop)
{
	return choose_buffer()								   ?:
		       check_unused()							   ?:
		       tracer_add_events(ftrace_request.tracer, ftrace_request.call_graph) ?:
		       buffer_prepare(tracing, ftrace_request.buffer_size)		   ?:
		       tracer_set_up(tracing)						   ?:
		       trace_pipe_open(loop, tracing);
}

static int open_noise_tracer(struct loop *loop)
{
	int error;

	if (ftrace_request.tracer)
		return misuse("%s cannot run beside a function tracer\nuse 'mote record'",
			      noise_tracer);
	error = claim(&instance);
	if (error < 0)
		return refuse_second_mote(error);
	return noise_set_up(&instance) ?: trace_pipe_open(loop, &instance);
}

/* An event that the user named too stays one, unless perf has more to give than the buffer. */
static struct event *find_plain_event(const char *name)
{
	for_each_event(event) {
		if (!strcmp(event->name, name) && event->layout.tracepoint && !event->filter &&
		    !(event->attr.sample_type & PERF_ONLY))
			return event;
	}
	return NULL;
}

static int adopt_event(void *context, const char *name)
{
	struct event *event = find_plain_event(name);

	if (!event) {
		event = plan_add_event(name, strlen(name));
		if (!event)
			return -ENOSPC;
		if (tracefs_load_event(event, name)) {
			plan.nr_events--;
			return 0;
		}
	}
	trace_pipe_take_event(event);
	return 0;
}

/* Any change of clock, size or tracer would empty the buffer, so it is read as it is. */
static int adopt(void)
{
	int saved;

	top.converted = plan.clock != CLOCK_UNREADABLE;
	if (top.converted && !buffer_follow_clock(&top))
		return fail(EINVAL, "cannot adopt the boot's trace: its clock does not count time\n"
				    "take trace_clock= off the kernel's command line");
	adopted = true;
	boot_offset = top.clock_offset;
	for (enum ftrace_tracer tracer = TRACER_FUNCTION; tracer <= TRACER_GRAPH; tracer++)
		if (!tracing && buffer_is(&top, "current_tracer", tracer_name(tracer)))
			tracer_add_events(tracer, false);
	file_each_line(adopt_event, NULL, TRACEFS("set_event"));
	saved = buffer_save(&top, "tracing_on");
	return min(saved, 0);
}

static int open_top(struct loop *loop)
{
	int error = claim(&top);

	if (error < 0)
		return refuse_second_mote(error);
	if (has_events(&top) || runs_tracer(&top))
		error = ftrace_adopt_boot ?
				adopt() :
				fail(EBUSY, "somebody else is using the trace buffer of %s",
				     tracefs_root);
	else if (ftrace_markers)
		error = buffer_prepare(&top, MARKER_BUFFER_SIZE) ?: buffer_set_cpus(&top, NULL);
	else
		return -ENODATA;
	return error ?: trace_pipe_open(loop, &top);
}

static void release(struct trace_buffer *buffer)
{
	trace_pipe_close(buffer);
	journal_undo(&buffer->journal);
}

static int ftrace_open(struct loop *loop)
{
	int error = noise_tracer	  ? open_noise_tracer(loop) :
		    ftrace_request.tracer ? open_tracer(loop) :
					    0;

	if (error || (!ftrace_markers && !ftrace_adopt_boot))
		return error;
	if (tracing != &top && open_top(loop))
		release(&top);
	if (ftrace_markers && (!top.reading || trace_pipe_take_markers() ||
			       buffer_set_flag(&top, "options/markers", true))) {
		say("going on without the writes to trace_marker");
		warning_add("writes to trace_marker were not recorded");
	}
	return 0;
}

static int switch_buffer(struct trace_buffer *buffer, bool on)
{
	int error;

	if (!buffer->reading)
		return 0;
	if (buffer->converted)
		buffer_follow_clock(buffer);
	error = buffer_write(buffer, "tracing_on", on ? "1" : "0");
	return error ? fail(-error, "cannot switch tracing %s: %m", on ? "on" : "off") : 0;
}

static int ftrace_enable(struct loop *loop, bool on)
{
	if (on && adopted)
		trace_pipe_hand_over(plan_now());
	return (on && tracing ? tracer_leave_out_mote(tracing) : 0) ?:
		       switch_buffer(&top, on)			    ?:
								      switch_buffer(&instance, on);
}

static void ftrace_tick(struct loop *loop)
{
	static u64 due;

	if (loop->monotonic < due)
		return;
	due = loop->monotonic + CLOCK_INTERVAL;
	if (top.reading && top.converted)
		buffer_follow_clock(&top);
	if (instance.reading && instance.converted)
		buffer_follow_clock(&instance);
}

static void begin_segment(struct recorder *recorder)
{
	const struct ftrace_request *request = &ftrace_request;

	if (!recorder_is_logbook(recorder))
		trace_pipe_record_to(recorder);
	if (adopted)
		emit_info(recorder, BOOT_OFFSET_INFO "=%lld", boot_offset);
	if (tracing)
		emit_info(recorder, FTRACE_INFO "=%s%s%s%s", tracer_name(request->tracer),
			  request->nosleep_time ? " " FTRACE_NOSLEEP_TIME : "",
			  request->noirqs ? " noirqs" : "",
			  request->irq_info ? " " FTRACE_IRQ_INFO : "");
}

const struct describer ftrace_describer = {
	.begin_segment = begin_segment,
};

static void ftrace_finish(struct loop *loop)
{
	trace_pipe_finish(loop);
	if (tracing && !tracing->has_yielded)
		say("nothing was traced: no function that the filters name was called\n%s",
		    plan_is_system_wide() || ftrace_request.inherit ?
			    "widen the filters, or trace for longer" :
			    "widen the filters, or add --inherit to follow children and threads");
}

static void ftrace_close(void)
{
	/* A tracer that has no reader and is still on would slow down all that follows. */
	if (tracing && tracing->reading)
		buffer_write(tracing, "tracing_on", "0");
	if (free_buffer >= 0)
		close(free_buffer);
	release(&instance);
	release(&top);
}

const struct source ftrace_source = {
	.open = ftrace_open,
	.enable = ftrace_enable,
	.tick = ftrace_tick,
	.finish = ftrace_finish,
	.close = ftrace_close,
};
