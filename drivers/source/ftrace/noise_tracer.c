// SPDX-License-Identifier: MIT
/* Their periods and their threshold are the user's to set, in tracefs's folder osnoise. */
#include "drivers/source/ftrace/noise_tracer.h"

#include "core/lib/message.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/ftrace/trace_pipe.h"

#define BUFFER_SIZE MIB

const char *noise_tracer;

static int add_event(void *context, const char *name)
{
	struct event *event = plan_add_event(name, strlen(name));
	int error = event ? tracefs_load_event(event, name) : -ENOSPC;

	if (error)
		return error;
	trace_pipe_take_event(event);
	event->is_trigger = true;
	return 0;
}

int noise_add_events(const char *name, const struct tracepoint_field **latency)
{
	const struct event *first = &plan.events[plan.nr_events];
	bool is_timerlat = !strcmp(name, "timerlat");
	char tracers[SETTING_VALUE_MAX] = "";
	int error = tracefs_require();

	if (error)
		return error;
	if (noise_tracer)
		return misuse(
			"the kernel runs one of timerlat and osnoise at a time\nleave out one");
	file_read(tracers, sizeof(tracers), TRACEFS("available_tracers"));
	if (!strstr(tracers, name))
		return fail(ENOENT, "this kernel has no %s tracer\nbuild it with CONFIG_%s_TRACER",
			    name, is_timerlat ? "TIMERLAT" : "OSNOISE");
	noise_tracer = name;
	error = add_event(NULL, is_timerlat ? "ftrace:timerlat" : "osnoise:sample_threshold");
	if (!error && !is_timerlat)
		error = add_event(NULL, "ftrace:osnoise");
	if (error)
		return error;
	*latency = tracepoint_field(first->layout.tracepoint,
				    is_timerlat ? "timer_latency" : "duration");
	return tracefs_each_event("osnoise:*_noise", add_event, NULL);
}

int noise_set_up(struct trace_buffer *buffer)
{
	int error = journal_mkdir(&buffer->journal, INSTANCE);

	if (error)
		return fail(-error, "cannot make %s/" INSTANCE ": %m", tracefs_root);
	/* A limit that somebody left there would stop the trace at the first long latency. */
	error = buffer_prepare(buffer, BUFFER_SIZE)			    ?:
			buffer_set(buffer, "/osnoise/stop_tracing_us", "0") ?:
			buffer_set(buffer, "/osnoise/stop_tracing_total_us", "0");
	if (!error && plan.target.cpus)
		error = buffer_set(buffer, "/osnoise/cpus", plan.target.cpus);
	return error							      ?:
		       buffer_set_flag(buffer, "events/osnoise/enable", true) ?:
		       buffer_set(buffer, "current_tracer", noise_tracer);
}
