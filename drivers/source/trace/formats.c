// SPDX-License-Identifier: MIT
/* Puts the formats that a segment's events need into it, so that the host needs no tracefs. */
#include <fcntl.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/pipe/loop.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/source/sources.h"

#define PIECE_SIZE    1984 /* with its name, a piece fills one note */
#define FILE_NAME_MAX 24

static bool headers_emitted;

/* Takes @fd. The file is read twice, since tracefs gives every size as 0. */
static void emit_whole(const char *name, int fd)
{
	char piece[PIECE_SIZE];
	u64 total = 0, offset = 0;
	ssize_t got;

	if (fd < 0)
		return;
	while ((got = read(fd, piece, sizeof(piece))) > 0)
		total += got;
	for (; (got = pread(fd, piece, sizeof(piece), offset)) > 0; offset += got)
		emit_file(name, offset, total, piece, got);
	close(fd);
}

static void begin_segment(void)
{
	headers_emitted = false;
}

static void describe(const struct event *event)
{
	BUF(name, FILE_NAME_MAX);

	if (!event->layout.tracepoint)
		return;
	if (!headers_emitted) {
		headers_emitted = true;
		emit_whole("header_page", file_open(O_RDONLY, TRACEFS("events/header_page")));
		emit_whole("header_event", file_open(O_RDONLY, TRACEFS("events/header_event")));
	}
	buf_printf(&name, "format/%u", event->layout.event);
	emit_whole(name.text, tracefs_open_format(event));
}

const struct source tracepoint_source = {
	.begin_segment = begin_segment,
	.describe = describe,
};
