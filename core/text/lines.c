// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "core/lib/message.h"
#include "core/text/lines.h"

static char gathered[8 * TEXT_LINE_MAX];
static size_t length;
static struct buf line;
static int error;

struct buf *line_begin(void)
{
	if (sizeof(gathered) - length < TEXT_LINE_MAX)
		lines_flush();
	line = buf_init(gathered + length, TEXT_LINE_MAX);
	return &line;
}

void line_end(void)
{
	length += line.length;
	gathered[length++] = '\n';
}

int lines_flush(void)
{
	if (length && !error) {
		error = write_all(STDOUT_FILENO, gathered, length);
		if (error && error != -EPIPE)
			fail(-error, "cannot write to standard output: %m");
	}
	length = 0;
	return error;
}

bool lines_failed(void)
{
	return error;
}
