// SPDX-License-Identifier: MIT
#include "host/session/outfile.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/block/block.h"
#include "core/lib/message.h"

static const char *name;
/* Both are NULL when writing directly. */
static char *target; /* with symbolic links followed */
static char *draft;  /* beside the target: the name that the file has just before that one */
static volatile bool draft_exists;

static void remove_draft(void)
{
	if (draft_exists)
		unlink(draft);
	draft_exists = false;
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
	static const int fatal[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGTRAP,
				     SIGABRT, SIGPIPE, SIGTERM, SIGXCPU };
	g_autofree char *folder = NULL;
	int fd;

	target = realpath(path, NULL) ?: g_strdup(path);
	folder = g_path_get_dirname(target);
	draft = g_strdup_printf("%s/.mote-%08x", folder, g_random_int());
	atexit(remove_draft);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], on_signal) == SIG_IGN)
			signal(fatal[i], SIG_IGN);

	fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
	if (fd < 0 && errno == EOPNOTSUPP) {
		fd = open(draft, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
		draft_exists = fd >= 0;
	}
	return fd < 0 ? NULL : fdopen(fd, "w+");
}

static bool is_recording(const char *path)
{
	FILE *file = fopen(path, "re");
	u8 start[sizeof(u32)];
	bool has_start = file && fread(start, sizeof(start), 1, file);

	if (file)
		fclose(file);
	return has_start && load_le(start, sizeof(start)) == BLOCK_SYNC;
}

static FILE *open_output(const char *path, char *const *inputs, bool spares_recording)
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
	} else if (S_ISREG(status.st_mode) && spares_recording && is_recording(path)) {
		/* The output's name was forgotten, as in "-o ring.*". */
		fail(EEXIST, "'%s' is a recording, and would be lost\ngive -o another name", path);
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

FILE *outfile_open(const char *path, char *const *inputs)
{
	return open_output(path, inputs, true);
}

FILE *outfile_open_recording(const char *path, char *const *inputs)
{
	return open_output(path, inputs, false);
}

/* A link cannot replace a file, so this takes two steps. Returns false with errno set. */
static bool put_in_place(int fd)
{
	g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", fd);

	if (!draft_exists && linkat(AT_FDCWD, unnamed, AT_FDCWD, draft, AT_SYMLINK_FOLLOW))
		return false;
	draft_exists = true;
	if (rename(draft, target))
		return false;
	draft_exists = false;
	return true;
}

int outfile_close(FILE *file, int error)
{
	if (file == stdout)
		return error; /* main() checks it */

	/* Some file systems tell only fsync() that they are full. */
	if (error >= 0 && (fflush(file) || ferror(file) || (target && fsync(fileno(file)))))
		error = fail(errno ?: EIO,
			     "cannot write '%s': %m\nmake room, or give -o another place", name);
	if (error >= 0 && target && !put_in_place(fileno(file)))
		error = fail(errno, "cannot create '%s': %m", name);
	fclose(file);
	remove_draft();
	g_clear_pointer(&draft, g_free);
	g_clear_pointer(&target, g_free);
	return error;
}
