// SPDX-License-Identifier: MIT
#include "core/lib/scan.h"
#include "host/tracepoints/tep.h"
#include "host/tracepoints/tracepoint_samples.h"

#define CALL_NAME_MAX 64

struct calls *session_calls(const struct session *session)
{
	struct calls *calls = g_new0(struct calls, 1);

	calls_init(calls, session_kernel(session));
	calls_attach(calls, session->events, session->nr_events);
	return calls;
}

static enum call_edge read_raw(struct calls *calls, const struct occurrence *occurrence,
			       const char **name, s64 *result)
{
	struct open_call open;
	BUF(text, CALL_NAME_MAX);

	calls_read(calls, occurrence->event, occurrence->sample, &open);
	text_call_name(&text, &open);
	*name = open.entered || open.number != SYSCALL_NONE ? g_intern_string(text.text) : NULL;
	if (open.entered)
		return CALL_ENTER;
	*result = calls_result(calls, &open, occurrence->sample);
	return CALL_EXIT;
}

enum call_edge occurrence_call(struct calls *calls, const struct occurrence *occurrence,
			       const char **name, s64 *result)
{
	const char *event = occurrence->event->name;
	enum call_edge edge = CALL_NEITHER;

	if (calls_own(calls, occurrence->event))
		return read_raw(calls, occurrence, name, result);
	if (scan_literal(&event, "syscalls:sys_enter_")) {
		edge = CALL_ENTER;
	} else if (scan_literal(&event, "syscalls:sys_exit_")) {
		edge = CALL_EXIT;
		*result = tracepoint_number(
			tracepoint_field(occurrence->event->layout.tracepoint, "ret"),
			occurrence->sample->raw);
	}
	if (edge != CALL_NEITHER)
		*name = g_intern_string(event);
	return edge;
}
