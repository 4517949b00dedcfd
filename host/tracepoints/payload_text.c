// SPDX-License-Identifier: MIT
/* Payloads for 'script': by libtraceevent, and by mote's own printer where that cannot. */
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/text/printer.h"
#include "host/tracepoints/tep.h"
#include "host/tracepoints/tracepoint_samples.h"
#include "host/views/hooks.h"

/* libtraceevent follows a __rel_loc's offset and length without a look at the payload's size. */
#define PADDED_SIZE (4 * RECORD_MAX)
/* The most that libtraceevent may spend on parsing all formats, or on printing one payload. */
#define STEP_SECONDS 5
#define TEXT_MAX     (4 * RECORD_MAX)

struct payloads {
	struct tep_handle *tep; /* NULL if it is not safe to use */
	const struct arch_abi *kernel;
	struct trace_seq text;
	u8 padded[PADDED_SIZE];
};

void payloads_free(struct payloads *payloads)
{
	if (!payloads)
		return;
	trace_seq_destroy(&payloads->text);
	g_clear_pointer(&payloads->tep, tep_free);
	g_free(payloads);
}

/* Into payloads->text. */
static bool print_by_format(struct payloads *payloads, const struct occurrence *occurrence)
{
	const struct tracepoint *tracepoint = occurrence->event->layout.tracepoint;
	struct bytes raw = occurrence->sample->raw;
	struct tep_record record = { .data = payloads->padded, .size = raw.size };
	const struct tep_event *format;

	if (!payloads->tep || !tracepoint || !raw.size)
		return false;
	format = tep_find_event(payloads->tep, tracepoint->id);
	if (!format || format->flags & TEP_EVENT_FL_FAILED)
		return false;

	memcpy(payloads->padded, raw.at, raw.size);
	trace_seq_reset(&payloads->text);
	tep_print_event(payloads->tep, &payloads->text, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&payloads->text);
	memset(payloads->padded, 0, raw.size);
	return true;
}

static int rehearse_occurrence(void *context, const struct occurrence *occurrence)
{
	struct payloads *payloads = context;

	alarm(STEP_SECONDS);
	if (print_by_format(payloads, occurrence) && payloads->text.len > TEXT_MAX)
		_exit(1);
	alarm(0);
	return 0;
}

/*
 * A format is a little program from the device, and libtraceevent trusts it: it divides by zero
 * and reads as many bytes as the payload says. So a child prints every payload first, to nowhere.
 */
static bool survives_rehearsal(struct payloads *payloads, struct session *session)
{
	struct replay replay = { .occurrence = rehearse_occurrence, .context = payloads };
	pid_t child = fork();
	int status;

	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		close(STDERR_FILENO);
		alarm(STEP_SECONDS);
		payloads->tep = session_tep(session);
		alarm(0);
		session_replay(session, &replay);
		_exit(0);
	}
	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static bool has_formats(const struct session *session)
{
	for (unsigned int i = 0; i < session->nr_events; i++)
		if (session->events[i].layout.tracepoint)
			return true;
	return false;
}

struct payloads *payloads_new(struct session *session)
{
	struct payloads *payloads = g_new0(struct payloads, 1);

	payloads->kernel = session_kernel(session);
	trace_seq_init(&payloads->text);
	if (!has_formats(session))
		return payloads;
	if (survives_rehearsal(payloads, session))
		payloads->tep = session_tep(session);
	else
		say("libtraceevent fails on a format in %s, so fields are shown plainly",
		    session->path);
	return payloads;
}

bool payload_text(struct payloads *payloads, const struct occurrence *occurrence, GString *line)
{
	BUF(text, TEXT_LINE_MAX);

	if (print_by_format(payloads, occurrence))
		buf_printf(&text, "%s", g_strchomp(payloads->text.buffer));
	else if (!text_payload(&text, occurrence->event, occurrence->record, payloads->kernel))
		return false;
	/* What follows a name in mote's own lines may start with a colon, which the caller has. */
	g_string_append(line, text.text + (g_str_has_prefix(text.text, ": ") ? strlen(": ") : 0));
	return true;
}
