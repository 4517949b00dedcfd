// SPDX-License-Identifier: MIT
/* The undo file: a header, then for each change the old value's lines and a trailer. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "drivers/kernel/file_lock.h"
#include "drivers/kernel/tracefs/tracefs.h"
#include "drivers/source/ftrace/journal.h"

#define BOOT_ID_SIZE 40
#define IS_FOLDER    UINT32_MAX

struct header {
	char boot_id[BOOT_ID_SIZE];
	u32 end; /* of the last whole change: a run may be killed in the middle of one */
};

struct trailer {
	char name[SETTING_NAME_MAX];
	u32 length; /* of the lines before it, or IS_FOLDER */
};

static const char places[][sizeof("/run")] = { "/run", "/dev", "/tmp" };
static int tracefs = -1;

int setting_open(const char *name, int flags)
{
	int fd = openat(tracefs, name, flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

int setting_read(const char *name, char *text, size_t size)
{
	int fd = setting_open(name, O_RDONLY), length = fd;

	if (fd >= 0) {
		length = read(fd, text, size - 1);
		length = length < 0 ? -errno : length;
		close(fd);
	}
	text[max(length, 0)] = '\0';
	return length;
}

int setting_write(const char *name, const char *value)
{
	int fd = setting_open(name, O_WRONLY | O_TRUNC), error;

	if (fd < 0)
		return fd;
	error = write_all(fd, value, strlen(value));
	close(fd);
	return error;
}

static int put(int fd, const void *bytes, size_t size, off_t offset)
{
	return lseek(fd, offset, SEEK_SET) < 0 ? -errno : write_all(fd, bytes, size);
}

static int append(struct journal *journal, const void *bytes, size_t size)
{
	int error = put(journal->fd, bytes, size, journal->end);

	if (!error)
		journal->end += size;
	return error;
}

static int commit(struct journal *journal, const char *name, u32 length)
{
	struct trailer trailer = { .length = length };
	int error;

	memcpy(trailer.name, name, strnlen(name, sizeof(trailer.name) - 1));
	error = append(journal, &trailer, sizeof(trailer));
	return error ?: put(journal->fd, &journal->end, sizeof(u32), offsetof(struct header, end));
}

/* What a setting shows is not always what it takes. */
static int save_line(void *context, const char *line)
{
	const char *bracket = strchr(line, '['), *expanded = strstr(line, "(expanded: ");
	BUF(value, SETTING_VALUE_MAX);

	if (expanded) { /* a buffer that nobody has used: "7 (expanded: 1408)" */
		line = strchr(expanded, ' ') + 1;
		buf_add(&value, line, strcspn(line, ")"));
	} else if (line[0] == '#' || !strcmp(line, "no pid") ||
		   (strchr(line, ':') && !strstr(line, ":mod:"))) {
		return 0; /* an empty list's legend, or a trigger, which truncation leaves alone */
	} else if (!bracket) {
		buf_puts(&value, line);
	} else {
		/* "function [module]", or the chosen one of the clocks, which start with local */
		if (bracket > line && strncmp(line, "local ", sizeof("local ") - 1)) {
			buf_add(&value, line, strcspn(line, " "));
			buf_puts(&value, ":mod:");
		}
		buf_add(&value, bracket + 1, strcspn(bracket + 1, "]"));
	}
	buf_putc(&value, '\n');
	return append(context, value.text, value.length);
}

int journal_save(struct journal *journal, const char *name)
{
	u32 start = journal->end, length;
	int error = file_each_line(save_line, journal, TRACEFS("%s", name));

	length = journal->end - start;
	if (!error)
		error = commit(journal, name, length);
	if (error)
		journal->end = start;
	return error ?: (int)length;
}

int journal_mkdir(struct journal *journal, const char *name)
{
	struct stat status;

	if (!fstatat(tracefs, name, &status, 0))
		return -EEXIST;
	return commit(journal, name, IS_FOLDER) ?: mkdirat(tracefs, name, S_IRWXU) ? -errno : 0;
}

/* Line by line, so that a function whose module has gone does not take the rest with it. */
static int restore(const struct journal *journal, const char *name, u32 at, u32 end)
{
	int fd = setting_open(name, O_WRONLY | O_TRUNC), error = 0;
	char line[SETTING_VALUE_MAX];

	if (fd < 0)
		return fd;
	while (at < end) {
		ssize_t got = pread(journal->fd, line, min(sizeof(line), end - at), at);
		const char *newline = got > 0 ? memchr(line, '\n', got) : NULL;

		if (!newline) {
			error = -EBADMSG;
			break;
		}
		error = write_all(fd, line, newline + 1 - line) ?: error;
		at += newline + 1 - line;
	}
	close(fd);
	return error;
}

/* From best to worst. A value that the kernel refuses, it will refuse again. */
enum outcome {
	RESTORED,
	REFUSED,
	WORTH_RETRYING
};

/* Doing it twice does no harm. */
static enum outcome replay(struct journal *journal)
{
	enum outcome outcome = RESTORED;
	struct trailer last;

	while (journal->end >= sizeof(struct header) + sizeof(last)) {
		u32 end = journal->end - sizeof(last);
		int error;

		if (pread(journal->fd, &last, sizeof(last), end) != sizeof(last) ||
		    (last.length > end && last.length != IS_FOLDER)) {
			outcome = max(outcome, REFUSED);
			break;
		}
		last.name[sizeof(last.name) - 1] = '\0';
		if (last.length == IS_FOLDER) {
			journal->end = end;
			error = unlinkat(tracefs, last.name, AT_REMOVEDIR) ? -errno : 0;
		} else {
			journal->end = end - last.length;
			error = restore(journal, last.name, journal->end, end);
		}
		if (error && error != -ENOENT) {
			fail(-error, "cannot restore %s/%s: %m", tracefs_root, last.name);
			outcome = max(outcome, error == -EINVAL || error == -EBADMSG ?
						       REFUSED :
						       WORTH_RETRYING);
		}
	}
	journal->end = 0;
	return outcome;
}

/* Anybody can make a file in /tmp, and the names in it are opened with our rights. */
static int open_at_place(struct journal *journal, const char *place, int flags)
{
	struct stat status;
	int error = -EPERM;

	journal->folder = file_open(O_RDONLY | O_DIRECTORY, "%s", place);
	if (journal->folder < 0)
		return journal->folder;
	journal->fd = openat(journal->folder, journal->name,
			     flags | O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
			     S_IRUSR | S_IWUSR);
	if (journal->fd < 0) {
		error = -errno;
	} else {
		if (!fstat(journal->fd, &status) && status.st_uid == geteuid() &&
		    status.st_nlink == 1) {
			/* No link is left if its owner ended between our open and our lock. */
			if (file_lock(journal->fd) && !fstat(journal->fd, &status) &&
			    status.st_nlink)
				return 0;
			error = -EBUSY;
		}
		close(journal->fd);
	}
	close(journal->folder);
	return error;
}

static int open_locked(struct journal *journal)
{
	int error = 0;

	/* One that exists comes first, wherever it lies. */
	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(places); i++) {
		error = open_at_place(journal, places[i % ARRAY_SIZE(places)],
				      i < ARRAY_SIZE(places) ? 0 : O_CREAT);
		if (!error || error == -EBUSY)
			return error;
	}
	return fail(-error, "cannot keep the tracer's old settings in /run, /dev or /tmp: %m\n"
			    "mount a tmpfs on one of them");
}

/* Lets go of the file and leaves it as it is. */
static void release(struct journal *journal)
{
	journal->claimed = false;
	close(journal->fd);
	close(journal->folder);
}

int journal_claim(struct journal *journal)
{
	struct header old, header = { .end = sizeof(header) };
	int error = tracefs_require() ?: open_locked(journal);
	bool left;

	if (error)
		return error;
	journal->claimed = true;
	if (tracefs < 0)
		tracefs = file_open(O_RDONLY | O_DIRECTORY, "%s", tracefs_root);
	if (tracefs < 0) {
		/* A killed run's journal must outlive this one, which cannot replay it. */
		release(journal);
		return fail(-tracefs, "cannot open %s: %m", tracefs_root);
	}

	file_read(header.boot_id, sizeof(header.boot_id), "/proc/sys/kernel/random/boot_id");
	left = pread(journal->fd, &old, sizeof(old), 0) == sizeof(old) &&
	       !memcmp(old.boot_id, header.boot_id, sizeof(old.boot_id));
	journal->end = left ? old.end : 0;
	if (replay(journal) == WORTH_RETRYING) {
		release(journal);
		return fail(EAGAIN, "tracefs is still as a killed run left it\n"
				    "end whatever has it open, then run 'mote ftrace --reset'");
	}

	error = append(journal, &header, sizeof(header));
	if (error) {
		journal_undo(journal);
		return fail(-error, "cannot keep the tracer's old settings: %m");
	}
	return left;
}

void journal_undo(struct journal *journal)
{
	if (!journal->claimed)
		return;
	if (replay(journal) == RESTORED)
		unlinkat(journal->folder, journal->name, 0);
	else
		say("tracefs is not as it was\ntry again with 'mote ftrace --reset'");
	release(journal);
}
