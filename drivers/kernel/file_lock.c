// SPDX-License-Identifier: MIT
#include "drivers/kernel/file_lock.h"

#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

struct search {
	struct stat file;
	char own_name[32];
	u64 pid;
};

/* The mode of a descriptor's link says how it was opened. */
static int writes_file(void *context, const char *fd)
{
	const struct search *search = context;
	struct stat status;
	BUF(link, 64);

	buf_printf(&link, "/proc/%llu/fd/%s", search->pid, fd);
	return !lstat(link.text, &status) && status.st_mode & S_IWUSR &&
	       !stat(link.text, &status) && status.st_ino == search->file.st_ino &&
	       status.st_dev == search->file.st_dev;
}

/* Other programs do not count: some have /dev/mem open, and some a file that would hang stat(). */
static int is_other_writer(void *context, const char *pid)
{
	struct search *search = context;
	char name[sizeof(search->own_name)];

	if (!parse_number(pid, &search->pid) || search->pid == (u64)getpid() ||
	    file_read(name, sizeof(name), "/proc/%s/comm", pid) <= 0 ||
	    (strncmp(name, "mote", strlen("mote")) != 0 && strcmp(name, search->own_name) != 0))
		return 0;
	return file_each_entry(writes_file, search, "/proc/%s/fd", pid) > 0;
}

/*
 * Without CONFIG_FILE_LOCKING flock() gives ENOSYS, and some file systems ENOLCK. Having the file
 * open is then the lock. Two who open it at once may both give way, but never both go on.
 */
bool file_lock(int fd)
{
	struct search search;

	if (!flock(fd, LOCK_EX | LOCK_NB))
		return true;
	if (errno == EWOULDBLOCK)
		return false;
	if (IS_ENABLED(CONFIG_TINY) || fstat(fd, &search.file))
		return true;
	file_read(search.own_name, sizeof(search.own_name), "/proc/self/comm");
	return file_each_entry(is_other_writer, &search, "/proc") <= 0;
}
