// SPDX-License-Identifier: MIT
#include "host/session/exits.h"

#include <stdio.h>
#include <sys/wait.h>

#include "core/task/exit_tally.h"
#include "host/symbols/frame.h"

bool exits_read(const struct session *session, const struct record *record, struct exits *exits)
{
	size_t size;
	const struct note *note = record->type == NOTE_EXITS ? note_of(record, &size) : NULL;
	u64 time = session->time;
	struct exits_note data;

	if (!note || size < sizeof(data) || !note->b)
		return false;
	memcpy(&data, note->data, sizeof(data));
	*exits = (struct exits){
		.comm = printable(data.comm, COMM_SIZE),
		.parent = printable(data.parent, COMM_SIZE),
		.kernel = session_kernel(session),
		.pid = data.pid,
		.ppid = data.ppid,
		.status = note->a & UINT16_MAX,
		.in_a_row = data.in_a_row,
		.count = note->b,
		.lifetime = data.lifetime_ms * NSEC_PER_MSEC,
		.times = { time - min(time, data.first_ms * NSEC_PER_MSEC),
			   time - min(time, data.last_ms * NSEC_PER_MSEC) },
	};
	return true;
}

struct phrase as_exit_status(const struct exits *exits)
{
	u32 status = exits->status;
	struct phrase phrase;

	if (WIFEXITED(status))
		snprintf(phrase.text, sizeof(phrase.text), "exited with %u", WEXITSTATUS(status));
	else
		snprintf(phrase.text, sizeof(phrase.text), "was killed by %.16s",
			 as_signal(exits->kernel, WTERMSIG(status)).text);
	return phrase;
}

void exits_describe(const struct exits *exits, GString *text)
{
	if (!*exits->comm) {
		g_string_append_printf(text, "%s of programs that there was no room to name",
				       as_count(exits->count, "end").text);
		return;
	}
	g_string_append(text, as_exit_status(exits).text);
	if (exits->count > 1)
		g_string_append_printf(text, " %llu times in %s,", exits->count,
				       as_duration(period_length(exits->times)).text);
	g_string_append_printf(text, " after %s%s; parent %s[%u]",
			       as_duration(exits->lifetime / exits->count).text,
			       exits->count > 1 ? " on average" : "", exits->parent, exits->ppid);
}
