// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "core/lib/byte_order.h"
#include "core/lib/message.h"
#include "core/tracepoint/tracepoint.h"
#include "host/session/session_replay.h"
#include "host/tracepoints/tep.h"
#include "os/stderr.h"

#define USUAL_PAGE_SIZE 4096

struct bytes event_format(const struct session *session, const struct event *event)
{
	g_autofree char *name = g_strdup_printf("format/%td", event - session->events);

	return session_file(session, name);
}

const char *event_system(const struct event *event)
{
	const char *colon = strchr(event->name, ':');

	/* A name= term hides the system. Readers find a format by its id, so any will do. */
	return colon ? printable(event->name, colon - event->name) : g_intern_string("named");
}

unsigned int long_size_of_page(struct bytes header_page)
{
	struct tracepoint_field fields[TRACEPOINT_MAX_FIELDS];
	char names[KIB];
	struct tracepoint_store store = { fields, names, ARRAY_SIZE(fields), sizeof(names), 0, 0 };
	g_autofree char *text = g_strndup((const char *)header_page.at, header_page.size);
	const struct tracepoint_field *commit = NULL;
	struct tracepoint page;

	if (text && !tracepoint_parse(&page, text, &store))
		commit = tracepoint_field(&page, "commit");
	return commit && commit->size == sizeof(u32) ? sizeof(u32) : sizeof(u64);
}

unsigned int kernel_long_size(const struct session *session)
{
	return long_size_of_page(session_file(session, "header_page"));
}

unsigned int kernel_page_size(const struct session *session)
{
	const char *info = session_info(session, "page_size");

	return info ? strtoul(info, NULL, 10) : USUAL_PAGE_SIZE;
}

static char *resolve_function(void *session, unsigned long long *address, char **module)
{
	const struct frame *frame = session_frame(session, NULL, *address);

	if (!frame->named)
		return NULL;
	*address -= frame->offset;
	*module = NULL;
	return (char *)frame->function;
}

struct tep_handle *session_tep(struct session *session)
{
	struct tep_handle *tep = tep_alloc();

	if (!tep)
		g_error("out of memory");
	tep_set_loglevel(messages.verbose ? TEP_LOG_WARNING : TEP_LOG_NONE);
	tep_set_file_bigendian(tep, CPU_IS_BIG_ENDIAN);
	tep_set_local_bigendian(tep, CPU_IS_BIG_ENDIAN);
	tep_set_long_size(tep, kernel_long_size(session));
	tep_set_page_size(tep, kernel_page_size(session));
	tep_set_function_resolver(tep, resolve_function, session);

	for (unsigned int i = 0; i < session->nr_events; i++) {
		const struct event *event = &session->events[i];
		struct bytes format = event_format(session, event);

		if (event->layout.tracepoint && !tep_find_event(tep, event->layout.tracepoint->id))
			tep_parse_event(tep, (const char *)format.at, format.size,
					event_system(event));
	}
	return tep;
}
