// SPDX-License-Identifier: MIT
/* Spans that have an entry and an exit: interrupts, system calls and traced functions. */
#include <string.h>

#include "host/tracks/builder.h"

#define INTERRUPT_DEPTH_MAX 3 /* a softirq, an interrupt of it, and a handler within that */
#define SYSCALL_EXIT	    "syscalls:sys_exit_"

static bool is_interrupt(const char *event)
{
	return g_str_has_prefix(event, "irq:") || g_str_has_prefix(event, "irq_vectors:") ||
	       g_str_has_prefix(event, "ipi:");
}

static const char *interrupt_name(struct builder *builder, const struct occurrence *occurrence)
{
	static const char *const softirqs[] = { "HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
						"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU" };
	struct bytes handler = tracepoint_text(occurrence_field(occurrence, "name"),
					       occurrence->sample->raw);
	const char *event = strchr(occurrence->event->name, ':') + 1;
	u64 vector = occurrence_number(occurrence, "vec");
	BUF(name, SPAN_TEXT_MAX);

	if (handler.size)
		buf_printf(&name, "irq %llu %.*s", occurrence_number(occurrence, "irq"),
			   (int)handler.size, handler.at);
	else if (occurrence_field(occurrence, "vec") && vector < ARRAY_SIZE(softirqs))
		buf_printf(&name, "softirq %s", softirqs[vector]);
	else
		buf_printf(&name, "%.*s", (int)(strrchr(event, '_') - event), event);
	return keep_text(builder, &name);
}

bool take_interrupt(struct builder *builder, const struct occurrence *occurrence)
{
	const char *event = occurrence->event->name, *kind;
	unsigned int depth = 0;
	struct track *track;
	bool entry;

	if (occurrence->cpu == UNKNOWN_ID || !is_interrupt(event))
		return false;
	entry = g_str_has_suffix(event, "_entry");
	if (!entry && !g_str_has_suffix(event, "_exit"))
		return false;

	/* One kind does not nest in itself: if it is open at an entry, its exit was lost. */
	kind = printable(event, strrchr(event, '_') - event);
	track = &group_of_cpu(builder, occurrence->cpu)->group.tracks[TRACK_INTERRUPTS];
	while (depth < INTERRUPT_DEPTH_MAX && track_top(track, depth) &&
	       track_top(track, depth)->detail != kind)
		depth++;
	if (!entry)
		return track_close(builder, track, depth, occurrence->time);
	track_open(builder, track,
		   (struct span){ occurrence->time, 0, interrupt_name(builder, occurrence), kind,
				  depth, SPAN_INTERRUPT });
	return true;
}

static void open_call(struct builder *builder, const struct occurrence *occurrence,
		      struct live_group *task, const struct buf *name, const struct buf *arguments)
{
	track_open(builder, &task->group.tracks[TRACK_CALLS],
		   (struct span){ occurrence->time, 0, keep_text(builder, name),
				  keep_text(builder, arguments), 0, SPAN_CALL });
}

static void add_arguments(struct buf *arguments, const struct builder *builder,
			  const struct live_group *task)
{
	BUF(file, SPAN_TEXT_MAX);

	buf_puts(&file, SIGNATURE_FILE);
	text_call_name(&file, &task->call);
	text_call_arguments(arguments, &builder->calls, &task->call,
			    (const char *)session_file(builder->session, file.text).at, false);
}

static void enter_raw_call(struct builder *builder, const struct occurrence *occurrence,
			   struct live_group *task)
{
	BUF(name, SPAN_TEXT_MAX);
	BUF(arguments, SPAN_TEXT_MAX);

	calls_read(&builder->calls, occurrence->event, occurrence->sample, &task->call);
	text_call_name(&name, &task->call);
	add_arguments(&arguments, builder, task);
	open_call(builder, occurrence, task, &name, &arguments);
}

void take_argument(struct builder *builder, const struct record *note)
{
	struct live_group *task = g_hash_table_lookup(builder->tasks,
						      GUINT_TO_POINTER(argument_tid(note)));
	struct span *call = task ? track_top(&task->group.tracks[TRACK_CALLS], 0) : NULL;
	BUF(arguments, TEXT_LINE_MAX);

	if (!call || task->losses != builder->losses ||
	    !copies_add(&builder->calls.copies, &task->call, note))
		return;
	add_arguments(&arguments, builder, task);
	call->detail = keep_text(builder, &arguments);
}

static void enter_named_call(struct builder *builder, const struct occurrence *occurrence,
			     struct live_group *task)
{
	BUF(name, SPAN_TEXT_MAX);
	BUF(arguments, SPAN_TEXT_MAX);

	task->call = (struct open_call){ .call = builder->calls.all };
	buf_puts(&name, occurrence->event->name + strlen(CALL_OWN_EVENT));
	text_payload(&arguments, occurrence->event, occurrence->record, builder->calls.kernel);
	open_call(builder, occurrence, task, &name, &arguments);
}

static bool leave_call(struct builder *builder, const struct occurrence *occurrence,
		       struct live_group *task)
{
	struct track *track = &task->group.tracks[TRACK_CALLS];
	struct span *call = track_top(track, 0);
	s64 result = occurrence_number(occurrence, "ret");
	BUF(detail, TEXT_LINE_MAX);

	if (!call)
		return false;
	result = task->call.is_32_bit ? (s32)result : result;
	buf_printf(&detail, "(%s) = ", call->detail);
	text_call_result(&detail, &builder->calls, &task->call, result);
	call->detail = keep_text(builder, &detail);
	call->style = call_failed(result) ? SPAN_FAILED_CALL : SPAN_CALL;
	return track_close(builder, track, 0, occurrence->time);
}

/* A call's own tracepoints make a span only if both were recorded. */
static bool has_exit(const struct occurrence *occurrence)
{
	BUF(name, SPAN_TEXT_MAX);

	buf_printf(&name, SYSCALL_EXIT "%s", occurrence->event->name + strlen(CALL_OWN_EVENT));
	return session_event(occurrence->session, name.text);
}

static bool is_call_exit(const struct calls *calls, const struct event *event)
{
	return calls->exit ? event == calls->exit : g_str_has_prefix(event->name, SYSCALL_EXIT);
}

void take_unwanted_exit(struct builder *builder, const struct occurrence *occurrence)
{
	struct live_group *task = g_hash_table_lookup(builder->tasks,
						      GUINT_TO_POINTER(occurrence->task->tid));

	if (task && task->losses == builder->losses &&
	    is_call_exit(&builder->calls, occurrence->event))
		leave_call(builder, occurrence, task);
}

bool take_call(struct builder *builder, const struct occurrence *occurrence)
{
	const struct calls *calls = &builder->calls;
	struct live_group *task = group_of_task(builder, occurrence->task, occurrence->cpu);
	const char *event = occurrence->event->name;

	if (occurrence->event == calls->enter)
		enter_raw_call(builder, occurrence, task);
	else if (!calls->enter && g_str_has_prefix(event, CALL_OWN_EVENT) && has_exit(occurrence))
		enter_named_call(builder, occurrence, task);
	else if (is_call_exit(calls, occurrence->event))
		return leave_call(builder, occurrence, task);
	else
		return false;
	return true;
}

bool take_function(struct builder *builder, const struct occurrence *occurrence)
{
	struct span span = { occurrence->time, occurrence->time, .style = SPAN_KERNEL };
	struct ftrace_entry entry;
	const struct span *open;
	struct track *tracks;

	if (!ftrace_read(&builder->ftrace, occurrence->event, occurrence->sample, &entry))
		return false;
	if (entry.kind == FTRACE_STACK || entry.depth >= SPAN_DEPTH_MAX)
		return true;
	tracks = group_of_task(builder, occurrence->task, occurrence->cpu)->group.tracks;
	span.name = session_kernel_function(occurrence->session, entry.function);
	span.depth = entry.depth;
	open = track_top(&tracks[TRACK_FUNCTIONS], span.depth);

	if (entry.kind == FTRACE_CALL) {
		span.style = SPAN_EVENT;
		track_add(builder, &tracks[TRACK_EVENTS], span);
	} else if (entry.kind == FTRACE_ENTRY) {
		track_open(builder, &tracks[TRACK_FUNCTIONS], span);
	} else if (open && open->name == span.name) {
		track_close(builder, &tracks[TRACK_FUNCTIONS], span.depth, occurrence->time);
	} else {
		/* With a threshold the kernel records no entries. */
		span.start -= min(entry.duration, span.start);
		track_add(builder, &tracks[TRACK_FUNCTIONS], span);
	}
	return true;
}
