// SPDX-License-Identifier: MIT
/*
 * Adds the events that tell what the pointers of system calls point at, and turns their samples
 * into NOTE_ARGUMENTs. So a recording is the same whichever events the kernel had, and counts none.
 */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/describe/warnings.h"
#include "drivers/kernel/permission.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/plan.h"
#include "drivers/source/sources.h"
#include "drivers/source/trace/argument_probes.h"
#include "drivers/source/trace/call_events.h"

#define EVENT_NAME_MAX 64
#define FORMAT_FIELDS  16
#define VALUE_SUFFIX   "_val"
#define CUT_SUFFIX     "..."

/* These only spare a selection the probes that it has no use for, so they may match too much. */
#define PATH_CALLS                                                                                  \
	"*open*\0creat\0*stat*\0*access*\0exec*\0*link*\0*dir*\0rename*\0mknod*\0*ch[mo]*\0*root\0" \
	"trunc*\0*utime*\0*mount*\0*xattr*\0*notify_[am]*\0swap*\0name_to*\0acct\0"
#define ADDRESS_CALLS "connect\0bind\0accept*\0send*\0recvfrom\0get*name\0socketcall\0"

bool arguments_wanted;

static struct loop *source_loop;
static const struct event *first_event, *end_of_events, *path_event, *address_event;
static int path_error, address_error;
static int order_fd = -1;

static bool selects_any(const char *patterns)
{
	for_each_call(call, kernel_calls())
		if (call->selected && call_is(call, patterns))
			return true;
	return false;
}

/* A run that fits without these events should not fail for them. perf may add one more. */
static bool has_room(void)
{
	return plan.nr_events + 1 < plan.max_events;
}

static int add_event(const char *name, const char *filter)
{
	struct event *event = plan_add_event(name, strlen(name));

	if (!event)
		return -ENOSPC;
	event->flags = NOTE_EVENT_HIDDEN;
	event->own = EVENT_OWN_PERIOD | EVENT_OWN_STACK | EVENT_OWN_FIELDS;
	event->attr.sample_period = 1;
	event->filter = filter;
	/* Some dozens of events, for each thread of a process, would be too many descriptors. */
	event->targets_only = path_error && (plan.target.pids || plan.target.tids);
	end_of_events = event + 1;
	return tracefs_load_event(event, name);
}

/* From Linux 6.19 on, the field __NAME_val of a call's own event has the text behind NAME. */
static bool is_text_of_pointer(const struct tracepoint_field *field)
{
	return field->kind == TRACEPOINT_DATA_LOC && field->name[0] == '_';
}

static bool has_text(const char *event)
{
	struct tracepoint_field fields[FORMAT_FIELDS];
	char names[FORMAT_FIELDS * EVENT_NAME_MAX];
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names), 0, 0 };
	struct tracepoint format;

	return !tracefs_parse_format(event, &format, &store) && format.nr_fields &&
	       is_text_of_pointer(&fields[format.nr_fields - 1]);
}

static int add_call_event(void *unused, const char *event)
{
	const char *name = event + strlen(CALL_OWN_EVENT);
	struct call like = { .name = name };

	if (!has_room() || !call_is(&like, PATH_CALLS) || !has_text(event))
		return 0;
	for_each_call(call, kernel_calls())
		if (call->name && call->selected && !strcmp(syscall_function(call->name), name))
			return add_event(event, NULL);
	return 0;
}

/*
 * A call's own event must follow its entry, and the kernel fires them in the order in which each
 * was first opened. Those of whole CPUs are opened ahead of a task's, so this one, never enabled,
 * leads.
 */
static void register_entry_first(void)
{
	for_each_event(event) {
		struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
						.size = sizeof(attr),
						.config = event->attr.config,
						.disabled = true };

		if (order_fd < 0 && !strcmp(event->name, CALL_ENTER_EVENT))
			order_fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	}
	if (order_fd >= 0)
		fcntl(order_fd, F_SETFD, FD_CLOEXEC);
}

/* A probe that the kernel refuses is no error of the run's: that goes into @refusal. */
static int add_probe(const char *probe, const char *filter, const struct event **event,
		     int *refusal)
{
	BUF(name, EVENT_NAME_MAX);

	*refusal = has_room() ? argument_probe_define(probe, &name) : -E2BIG;
	if (*refusal)
		return 0;
	*event = &plan.events[plan.nr_events];
	return add_event(name.text, filter);
}

static admit_fn admit;

static int open_source(struct loop *loop)
{
	int error = 0;

	if (!arguments_wanted)
		return 0;
	source_loop = loop;
	loop_add_filter(loop, admit);
	first_event = end_of_events = &plan.events[plan.nr_events];
	argument_probes_remove();
	if (selects_any(PATH_CALLS))
		error = add_probe(PATH_PROBE, NULL, &path_event, &path_error);
	if (path_error)
		error = tracefs_each_event(CALL_OWN_EVENT "*", add_call_event, NULL);
	if (first_event != end_of_events && first_event->targets_only)
		register_entry_first();
	if (!error && selects_any(ADDRESS_CALLS))
		error = add_probe(ADDRESS_PROBE, "size > 1", &address_event, &address_error);
	return error;
}

static void warn(const char *what, int error, const char *options)
{
	BUF(text, MESSAGE_MAX / 4);

	if (error == -E2BIG)
		options = "a higher CONFIG_MAX_EVENTS";
	buf_printf(&text, "%s, as no kprobe could be set: that needs %s", what,
		   permission_denied(error) ? "root, and a kernel that is not locked down" :
					      options);
	say("%s", text.text);
	warning_add("%s", text.text);
}

/* Not before now, when it is sure that there will be lines. */
static int enable(struct loop *loop, bool on)
{
	bool has_own_events = first_event != end_of_events && first_event != address_event;

	if (on && path_error)
		warn(has_own_events ?
			     "long paths are cut, and a dot in one may stand for another byte" :
			     "paths are shown as pointers",
		     path_error, "CONFIG_KPROBE_EVENTS");
	if (on && address_error)
		warn("socket addresses are shown as pointers", address_error,
		     "CONFIG_KPROBE_EVENTS and CONFIG_SECURITY_NETWORK");
	return 0;
}

static u64 number(const struct record *sample, const char *name)
{
	return tracepoint_number(tracepoint_field(sample->event->layout.tracepoint, name),
				 sample->sample.raw);
}

static void deliver(const struct record *sample, enum argument_kind kind, u64 pointer,
		    struct bytes data)
{
	struct note_storage storage;
	struct record note;

	note_build(&note, &storage, NOTE_ARGUMENT, sample->sample.time,
		   sample->sample.tid | (u64)kind << ARGUMENT_KIND_SHIFT, pointer, data.at,
		   min(data.size, ARGUMENT_SIZE_MAX));
	source_loop->output->put(source_loop->output, &note);
}

static void deliver_text(const struct record *sample, const struct tracepoint_field *field)
{
	struct bytes text = tracepoint_bytes(field, sample->sample.raw);
	const size_t cut = sizeof(CUT_SUFFIX);
	BUF(name, EVENT_NAME_MAX);
	u64 pointer;

	buf_add(&name, field->name + strlen("__"), strlen(field->name) - strlen("__" VALUE_SUFFIX));
	pointer = number(sample, name.text);
	/* The kernel makes no struct filename for an empty path, so its pointer is not known. */
	if (sample->event == path_event &&
	    (text.size == 1 || (s32)number(sample, "error") == -ENOENT)) {
		deliver(sample, ARGUMENT_TEXT, 0, (struct bytes){ (const u8 *)"", 1 });
		return;
	}
	if (sample->event != path_event && text.size > cut &&
	    !memcmp(text.at + text.size - cut, CUT_SUFFIX, cut))
		text.size -= cut;
	if (pointer && text.size)
		deliver(sample, ARGUMENT_TEXT, pointer, text);
}

static bool admit(const struct record *sample)
{
	const struct event *event = sample->event;
	const struct tracepoint *format = event->layout.tracepoint;

	if (event < first_event || event >= end_of_events)
		return true;
	if (source_loop->gate.closed || !trace_shows_call_of(sample))
		return false;
	if (event == address_event) {
		struct bytes data = tracepoint_bytes(tracepoint_field(format, "data"),
						     sample->sample.raw);

		data.size = min(data.size, number(sample, "size"));
		deliver(sample, ARGUMENT_ADDRESS, number(sample, "pointer"), data);
	}
	for (unsigned int i = 0; i < format->nr_fields; i++)
		if (is_text_of_pointer(&format->fields[i]))
			deliver_text(sample, &format->fields[i]);
	return false;
}

static void close_source(void)
{
	if (order_fd >= 0)
		close(order_fd);
	order_fd = -1;
	if (arguments_wanted)
		argument_probes_remove();
}

const struct source argument_source = {
	.open = open_source,
	.enable = enable,
	.close = close_source,
};
