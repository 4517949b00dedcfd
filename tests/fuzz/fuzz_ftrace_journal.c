// SPDX-License-Identifier: MIT
/*
 * The journal of tracefs settings. The input is the text of a setting, which must come back, and
 * then a whole journal as a killed run may have left it. No file of this machine is opened.
 */
#include <assert.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/stderr.h"

static int setting;

#define openat(...)   dup(setting)
#define unlinkat(...) 0
#include "drivers/source/ftrace/journal.c" /* NOLINT(bugprone-suspicious-include) */

static void save_and_restore(struct journal *journal, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
	u32 length;

	journal->end = sizeof(struct header);
	for (char **line = lines; *line; line++)
		assert(!save_line(journal, *line));
	length = journal->end - sizeof(struct header);
	assert(!commit(journal, "set_ftrace_filter", length));
	assert(replay(journal) == RESTORED && lseek(setting, 0, SEEK_CUR) == length);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *text = g_strndup(size ? (const char *)data : "",
					  min(size, SETTING_VALUE_MAX / 2 - 8));
	struct journal journal = { .fd = memfd_create("journal", 0) };

	messages.fd = -1;
	tracefs_root = "tracefs";
	setting = memfd_create("setting", 0);
	save_and_restore(&journal, text);

	assert(!ftruncate(journal.fd, 0) && !put(journal.fd, data, size, 0));
	journal.end = size;
	replay(&journal);
	close(journal.fd);
	close(setting);
	return 0;
}
