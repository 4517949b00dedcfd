// SPDX-License-Identifier: MIT
/* Puts the formats that a segment's events need into it, so that the host needs no tracefs. */
#include <fcntl.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/probe/probe_arguments.h"
#include "core/recorder/emit.h"
#include "core/wait/wait_entry.h"
#include "drivers/describe/describers.h"
#include "drivers/kernel/tracefs/tracefs.h"

#define PIECE_SIZE    1984 /* with its name, a piece fills one note */
#define FILE_NAME_MAX 24

/* Takes @fd. The file is read twice, since tracefs gives every size as 0. */
static void emit_whole(struct recorder *recorder, const char *name, int fd)
{
	char piece[PIECE_SIZE];
	u64 total = 0, offset = 0;
	ssize_t got;

	if (fd < 0)
		return;
	while ((got = read(fd, piece, sizeof(piece))) > 0)
		total += got;
	for (; (got = pread(fd, piece, sizeof(piece), offset)) > 0; offset += got)
		emit_file(recorder, name, offset, total, piece, got);
	close(fd);
}

static void describe_event(struct recorder *recorder, const struct event *event)
{
	BUF(name, FILE_NAME_MAX);

	if (IS_ENABLED(CONFIG_PROBES) && event->arguments) {
		size_t size = strlen(event->arguments) + 1;

		buf_printf(&name, PROBE_ARGUMENTS_FILE "%u", event->layout.event);
		emit_file(recorder, name.text, 0, size, event->arguments, size);
	}
	if (!event->layout.tracepoint)
		return;
	if (described_add(&recorder->described, SUBJECT_TRACE_HEADERS, 0)) {
		emit_whole(recorder, "header_page",
			   file_open(O_RDONLY, TRACEFS("events/header_page")));
		emit_whole(recorder, "header_event",
			   file_open(O_RDONLY, TRACEFS("events/header_event")));
	}
	buf_printf(&name, "format/%u", event->layout.event);
	if (IS_ENABLED(CONFIG_OFF_CPU) && event->flags & NOTE_EVENT_OWN)
		emit_file(recorder, name.text, 0, strlen(wait_format), wait_format,
			  strlen(wait_format));
	else
		emit_whole(recorder, name.text, tracefs_open_format(event));
}

const struct describer format_describer = {
	.describe_event = describe_event,
};
