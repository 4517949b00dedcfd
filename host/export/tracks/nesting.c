// SPDX-License-Identifier: MIT
/* Spans that have an entry and an exit: interrupts, system calls and traced functions. */
#include <string.h>

#include "host/export/tracks/builder.h"
#include "host/kernel/text.h"

#define INTERRUPT_DEPTH_MAX 3 /* a softirq, an interrupt of it, and a handler within that */
#define SYSCALL_ENTER	    "syscalls:sys_enter_"
#define SYSCALL_EXIT	    "syscalls:sys_exit_"

static bool is_interrupt(const char *event)
{
	return g_str_has_prefix(event, "irq:") || g_str_has_prefix(event, "irq_vectors:") ||
	       g_str_has_prefix(event, "ipi:");
}

static const char *interrupt_name(struct builder *builder, const struct hit *hit)
{
	static const char *const softirqs[] = { "HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
						"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU" };
	struct bytes handler = tracepoint_text(hit_field(hit, "name"), hit->sample->raw);
	const char *event = strchr(hit->event->name, ':') + 1;
	u64 vector = hit_number(hit, "vec");
	BUF(name, SPAN_TEXT_MAX);

	if (handler.size)
		buf_printf(&name, "irq %llu %.*s", hit_number(hit, "irq"), (int)handler.size,
			   handler.at);
	else if (hit_field(hit, "vec") && vector < ARRAY_SIZE(softirqs))
		buf_printf(&name, "softirq %s", softirqs[vector]);
	else
		buf_printf(&name, "%.*s", (int)(strrchr(event, '_') - event), event);
	return keep_text(builder, &name);
}

bool take_interrupt(struct builder *builder, const struct hit *hit)
{
	const char *event = hit->event->name, *kind;
	unsigned int depth = 0;
	struct track *track;
	bool entry;

	if (hit->cpu == UNKNOWN_ID || !is_interrupt(event))
		return false;
	entry = g_str_has_suffix(event, "_entry");
	if (!entry && !g_str_has_suffix(event, "_exit"))
		return false;

	/* One kind does not nest in itself: if it is open at an entry, its exit was lost. */
	kind = printable(event, strrchr(event, '_') - event);
	track = &lane_of_cpu(builder, hit->cpu)->lane.tracks[TRACK_INTERRUPTS];
	while (depth < INTERRUPT_DEPTH_MAX && track_top(track, depth) &&
	       track_top(track, depth)->detail != kind)
		depth++;
	if (!entry)
		return track_close(builder, track, depth, hit->time);
	track_open(builder, track,
		   (struct span){ hit->time, 0, interrupt_name(builder, hit), kind, depth,
				  SPAN_INTERRUPT });
	return true;
}

static void open_call(struct builder *builder, const struct hit *hit, struct live_lane *task,
		      const struct buf *name, const struct buf *arguments)
{
	track_open(builder, &task->lane.tracks[TRACK_CALLS],
		   (struct span){ hit->time, 0, keep_text(builder, name),
				  keep_text(builder, arguments), 0, SPAN_CALL });
}

static void enter_raw_call(struct builder *builder, const struct hit *hit, struct live_lane *task)
{
	BUF(name, SPAN_TEXT_MAX);
	BUF(file, SPAN_TEXT_MAX);
	BUF(arguments, SPAN_TEXT_MAX);

	calls_read(&builder->calls, hit->event, hit->sample, &task->call);
	text_call_name(&name, &task->call);
	buf_printf(&file, SIGNATURE_FILE "%s", name.text);
	text_call_arguments(&arguments, &task->call,
			    (const char *)session_file(hit->session, file.text).at);
	open_call(builder, hit, task, &name, &arguments);
}

static void enter_named_call(struct builder *builder, const struct hit *hit, struct live_lane *task)
{
	BUF(name, SPAN_TEXT_MAX);
	BUF(arguments, SPAN_TEXT_MAX);

	task->call = (struct open_call){ .call = builder->calls.all };
	buf_puts(&name, hit->event->name + strlen(SYSCALL_ENTER));
	text_payload(&arguments, hit->event, hit->record, builder->calls.kernel);
	open_call(builder, hit, task, &name, &arguments);
}

static bool leave_call(struct builder *builder, const struct hit *hit, struct live_lane *task)
{
	struct track *track = &task->lane.tracks[TRACK_CALLS];
	struct span *call = track_top(track, 0);
	s64 result = hit_number(hit, "ret");
	BUF(detail, SPAN_TEXT_MAX);

	if (!call)
		return false;
	result = task->call.is_32_bit ? (s32)result : result;
	buf_printf(&detail, "(%s) = ", call->detail);
	text_call_result(&detail, &task->call, result);
	call->detail = keep_text(builder, &detail);
	call->style = call_failed(result) ? SPAN_FAILED_CALL : SPAN_CALL;
	return track_close(builder, track, 0, hit->time);
}

/* A call's own tracepoints make a span only if both were recorded. */
static bool has_exit(const struct hit *hit)
{
	BUF(name, SPAN_TEXT_MAX);

	buf_printf(&name, SYSCALL_EXIT "%s", hit->event->name + strlen(SYSCALL_ENTER));
	return session_event(hit->session, name.text);
}

bool take_call(struct builder *builder, const struct hit *hit)
{
	const struct calls *calls = &builder->calls;
	struct live_lane *task = lane_of_task(builder, hit->task, hit->cpu);
	const char *event = hit->event->name;

	if (hit->event == calls->enter)
		enter_raw_call(builder, hit, task);
	else if (!calls->enter && g_str_has_prefix(event, SYSCALL_ENTER) && has_exit(hit))
		enter_named_call(builder, hit, task);
	else if (calls->exit ? hit->event == calls->exit : g_str_has_prefix(event, SYSCALL_EXIT))
		return leave_call(builder, hit, task);
	else
		return false;
	return true;
}

bool take_function(struct builder *builder, const struct hit *hit)
{
	struct span span = { hit->time, hit->time, .style = SPAN_KERNEL };
	struct ftrace_entry entry;
	const struct span *open;
	struct track *tracks;

	if (!ftrace_read(&builder->ftrace, hit->event, hit->sample, &entry))
		return false;
	if (entry.kind == FTRACE_STACK || entry.depth >= SPAN_DEPTH_MAX)
		return true;
	tracks = lane_of_task(builder, hit->task, hit->cpu)->lane.tracks;
	span.name = kernel_function(hit->session, entry.function);
	span.depth = entry.depth;
	open = track_top(&tracks[TRACK_FUNCTIONS], span.depth);

	if (entry.kind == FTRACE_CALL) {
		span.style = SPAN_EVENT;
		track_add(builder, &tracks[TRACK_EVENTS], span);
	} else if (entry.kind == FTRACE_ENTRY) {
		track_open(builder, &tracks[TRACK_FUNCTIONS], span);
	} else if (open && open->name == span.name) {
		track_close(builder, &tracks[TRACK_FUNCTIONS], span.depth, hit->time);
	} else {
		/* With a threshold the kernel records no entries. */
		span.start -= min(entry.duration, span.start);
		track_add(builder, &tracks[TRACK_FUNCTIONS], span);
	}
	return true;
}
