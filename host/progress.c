// SPDX-License-Identifier: MIT
#include "host/progress.h"

#include <glib.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_DELAY (500 * G_TIME_SPAN_MILLISECOND)
#define INTERVAL    (100 * G_TIME_SPAN_MILLISECOND)
#define ERASE_LINE  "\033[K"

static bool shown;

/* Not once a view has begun to print, unless to a file: the line would land among its own. */
static bool has_terminal(void)
{
	struct stat output;

	return isatty(STDERR_FILENO) &&
	       (!__fbufsize(stdout) || (!fstat(STDOUT_FILENO, &output) && S_ISREG(output.st_mode)));
}

void progress_show(const char *label, u64 done, u64 total)
{
	static s64 due;
	s64 now = g_get_monotonic_time();

	if (!due)
		due = now + FIRST_DELAY;
	if (now < due)
		return;
	due = now + INTERVAL;
	if (!has_terminal()) {
		progress_clear();
		return;
	}
	/* The cursor goes back, so that whatever is printed next replaces the line. */
	fprintf(stderr, ERASE_LINE "%s: %llu%s\r", label, total ? done * 100 / total : done,
		total ? "%" : "");
	shown = true;
}

void progress_clear(void)
{
	if (shown)
		fputs(ERASE_LINE, stderr);
	shown = false;
}
