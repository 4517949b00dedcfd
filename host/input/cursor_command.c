// SPDX-License-Identifier: MIT
/* mote-host cursor: where 'mote send --since' must go on, by what has really arrived. */
#include <stdio.h>

#include "core/lib/message.h"
#include "host/input/input.h"
#include "host/registry.h"

static int run(int argc, char **argv)
{
	struct send_cursor cursor;
	BUF(text, CURSOR_TEXT_MAX);
	int error;

	if (!argc)
		return misuse("no piece is named\ngive its path, or - for standard input");
	error = input_read_cursor(argv, &cursor);
	if (error)
		return error;
	cursor_format(&text, &cursor);
	puts(text.text);
	return 0;
}

static const struct option_entry no_options[] = { OPTION_END };

static const struct command cursor_command = {
	.name = "cursor",
	.usage = "FILE...",
	.summary = "print the cursor for 'mote send --since' that follows the pieces received",
	.options = OPTION_TABLES(no_options),
	.run = run,
};
HOST_COMMAND(cursor_command);
