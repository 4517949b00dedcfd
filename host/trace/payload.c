// SPDX-License-Identifier: MIT
/* Payloads for 'script': by libtraceevent, and by mote's own printer where that cannot. */
#include <string.h>

#include "core/text/lines.h"
#include "host/trace/hits.h"
#include "host/trace/tep.h"
#include "host/views/hooks.h"

/* libtraceevent follows a __rel_loc's offset and length without a look at the payload's size. */
#define PADDED_SIZE (4 * RECORD_MAX)

struct payloads {
	struct tep_handle *tep;
	const struct arch_abi *kernel;
	struct trace_seq text;
	u8 padded[PADDED_SIZE];
};

struct payloads *payloads_new(struct session *session)
{
	struct payloads *payloads = g_new0(struct payloads, 1);

	payloads->tep = session_tep(session);
	payloads->kernel = session_kernel(session);
	trace_seq_init(&payloads->text);
	return payloads;
}

void payloads_free(struct payloads *payloads)
{
	if (!payloads)
		return;
	trace_seq_destroy(&payloads->text);
	tep_free(payloads->tep);
	g_free(payloads);
}

static bool print_by_format(struct payloads *payloads, const struct hit *hit, struct buf *text)
{
	const struct tracepoint *tracepoint = hit->event->layout.tracepoint;
	struct bytes raw = hit->sample->raw;
	struct tep_record record = { .data = payloads->padded, .size = raw.size };
	const struct tep_event *format;

	format = tracepoint && raw.size ? tep_find_event(payloads->tep, tracepoint->id) : NULL;
	if (!format || format->flags & TEP_EVENT_FL_FAILED)
		return false;

	memcpy(payloads->padded, raw.at, raw.size);
	trace_seq_reset(&payloads->text);
	tep_print_event(payloads->tep, &payloads->text, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&payloads->text);
	memset(payloads->padded, 0, raw.size);
	buf_printf(text, "%s", g_strchomp(payloads->text.buffer));
	return true;
}

bool payload_text(struct payloads *payloads, const struct hit *hit, GString *line)
{
	BUF(text, TEXT_LINE_MAX);

	if (!print_by_format(payloads, hit, &text) &&
	    !text_payload(&text, hit->event, hit->record, payloads->kernel))
		return false;
	/* What follows a name in mote's own lines may start with a colon, which the caller has. */
	g_string_append(line, text.text + (g_str_has_prefix(text.text, ": ") ? strlen(": ") : 0));
	return true;
}

static struct payloads *script_payloads;

static int begin(struct session *session)
{
	script_payloads = payloads_new(session);
	return 0;
}

static bool payload(const struct hit *hit, GString *line)
{
	return payload_text(script_payloads, hit, line);
}

static void end(void)
{
	g_clear_pointer(&script_payloads, payloads_free);
}

static const struct script_printer payload_printer = {
	.begin = begin,
	.payload = payload,
	.end = end,
};

SCRIPT_PRINTER(payload_printer);
