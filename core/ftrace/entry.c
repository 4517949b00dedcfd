// SPDX-License-Identifier: MIT
/* Reads the entries of the function tracers, whose layouts differ by version and word size. */
#include <string.h>

#include "core/ftrace/entry.h"

#include "core/lib/byte_order.h"

enum {
	FLAGS,
	PREEMPT,
	DEPTH,
	FUNCTION,
	PARENT,
	CALLED,
	RETURNED,
	NR_CALLERS,
	CALLERS
};

const char *const ftrace_event_names[NR_FTRACE_KINDS] = {
	[FTRACE_ENTRY] = "ftrace:funcgraph_entry",
	[FTRACE_EXIT] = "ftrace:funcgraph_exit",
	[FTRACE_CALL] = "ftrace:function",
	[FTRACE_STACK] = "ftrace:kernel_stack",
};

static void find_fields(const struct tracepoint_field **fields, const struct tracepoint *format)
{
	const char *name = "common_flags\0common_preempt_count\0depth\0func\0parent_ip\0"
			   "calltime\0rettime\0size\0caller";

	for (int i = 0; i < FTRACE_READER_FIELDS; i++, name += strlen(name) + 1)
		fields[i] = tracepoint_field(format, name);
	if (!fields[FUNCTION])
		fields[FUNCTION] = tracepoint_field(format, "ip");
}

static enum ftrace_kind kind_of(struct ftrace_reader *reader, const struct event *event)
{
	enum ftrace_kind kind;

	for (kind = 0; kind < NR_FTRACE_KINDS; kind++)
		if (reader->events[kind] == event)
			return kind;
	for (kind = 0; kind < NR_FTRACE_KINDS; kind++) {
		if (!strcmp(event->name, ftrace_event_names[kind])) {
			reader->events[kind] = event;
			find_fields(reader->fields[kind], event->layout.tracepoint);
			break;
		}
	}
	return kind;
}

/* The format declares eight callers, but the entry is as long as the stack. */
static void read_callers(struct ftrace_entry *entry, const struct tracepoint_field *field,
			 struct bytes raw, u64 count)
{
	if (!field || field->offset > raw.size || !field->element_size ||
	    field->element_size > sizeof(u64))
		return;
	entry->nr_callers = min(count, (raw.size - field->offset) / field->element_size);
	entry->callers.at = raw.at + field->offset;
	entry->callers.size = entry->nr_callers * field->element_size;
}

bool ftrace_read(struct ftrace_reader *reader, const struct event *event,
		 const struct sample *sample, struct ftrace_entry *entry)
{
	u64 values[CALLERS];
	enum ftrace_kind kind;

	if (!event || !(event->flags & NOTE_EVENT_FTRACE) || !event->layout.tracepoint)
		return false;
	kind = kind_of(reader, event);
	if (kind == NR_FTRACE_KINDS)
		return false;

	for (int i = 0; i < CALLERS; i++)
		values[i] = tracepoint_number(reader->fields[kind][i], sample->raw);
	*entry = (struct ftrace_entry){
		.kind = kind,
		.flags = values[FLAGS],
		.preempt_count = values[PREEMPT],
		.depth = max((s32)values[DEPTH], 0),
		.function = values[FUNCTION],
		.parent = values[PARENT],
	};
	/* Both are on the local clock of their CPU, and a task can return on another. */
	if (values[RETURNED] > values[CALLED])
		entry->duration = values[RETURNED] - values[CALLED];
	read_callers(entry, reader->fields[kind][CALLERS], sample->raw, values[NR_CALLERS]);
	return true;
}

u64 ftrace_caller(const struct ftrace_entry *entry, unsigned int index)
{
	size_t size = entry->callers.size / entry->nr_callers;

	return load_bytes(entry->callers.at + index * size, size);
}
