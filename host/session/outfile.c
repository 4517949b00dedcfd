// SPDX-License-Identifier: MIT
#include "host/session/outfile.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"

static const char *name;
static char *target;	     /* with symbolic links followed */
static char *volatile draft; /* beside the target; NULL when writing directly */

static void remove_draft(void)
{
	if (draft)
		unlink(draft);
}

static void on_signal(int number)
{
	remove_draft();
	signal(number, SIG_DFL);
	raise(number);
}

static bool is_input(const struct stat *output, char *const *inputs)
{
	for (; *inputs; inputs++) {
		struct stat input;

		if (strcmp(*inputs, "-") ? stat(*inputs, &input) : fstat(STDIN_FILENO, &input))
			continue;
		if (input.st_dev == output->st_dev && input.st_ino == output->st_ino)
			return true;
	}
	return false;
}

static FILE *open_draft(const char *path, mode_t mode)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ };
	char *pattern;
	int fd;

	target = realpath(path, NULL) ?: strdup(path);
	pattern = g_strconcat(target, ".XXXXXX", NULL);
	fd = g_mkstemp_full(pattern, O_RDWR | O_CLOEXEC, (int)mode);
	if (fd < 0) {
		g_free(pattern);
		return NULL;
	}
	draft = pattern;
	atexit(remove_draft);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], on_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	return fdopen(fd, "w+");
}

FILE *outfile_open(const char *path, char *const *inputs)
{
	struct stat status;
	FILE *file;

	name = path;
	if (!strcmp(path, "-"))
		return stdout;

	if (stat(path, &status)) {
		file = open_draft(path, DEFFILEMODE);
	} else if (is_input(&status, inputs)) {
		fail(EEXIST, "'%s' is also the input\ngive -o another name", path);
		return NULL;
	} else if (S_ISBLK(status.st_mode)) {
		fail(EEXIST, "'%s' is a block device\ngive -o a file", path);
		return NULL;
	} else if (S_ISREG(status.st_mode)) {
		file = access(path, W_OK) ? NULL : open_draft(path, status.st_mode & ACCESSPERMS);
	} else {
		file = fopen(path, "we");
	}
	if (!file)
		fail(errno, "cannot create '%s': %m", path);
	return file;
}

int outfile_close(FILE *file, int error)
{
	char *path = draft;
	bool failed;

	if (file == stdout)
		return error; /* main() checks it */

	failed = ferror(file);
	if ((fclose(file) || failed) && error >= 0)
		error = fail(errno ?: EIO, "cannot write '%s': %m", name);
	if (path && error >= 0 && rename(path, target))
		error = fail(errno, "cannot create '%s': %m", name);
	if (error < 0)
		remove_draft();

	draft = NULL;
	g_free(path);
	g_clear_pointer(&target, free);
	return error;
}
