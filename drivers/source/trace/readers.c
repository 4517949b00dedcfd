// SPDX-License-Identifier: MIT
/* Finds who holds the other end of a pipe or a pseudo-terminal, among the descriptors in /proc. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/source/trace/call_events.h"

#define READERS_MAX	8
#define PTY_SLAVE_MAJOR 136
#define PTY_MASTER	makedev(5, 2)
#define PROC_PATH_MAX	64
#define FDINFO_MAX	256

struct search {
	struct stat output;
	u64 pid; /* whose descriptors are being read */
};

/* mote comes first. */
static u32 pids[1 + READERS_MAX];
static unsigned int nr_pids;

bool is_reader(u32 pid)
{
	for (unsigned int i = 0; i < nr_pids; i++)
		if (pids[i] == pid)
			return true;
	return false;
}

static int stat_descriptor(u32 pid, const char *fd, struct stat *status)
{
	BUF(path, PROC_PATH_MAX);

	buf_printf(&path, "/proc/%u/fd/%s", pid, fd);
	return stat(path.text, status);
}

/* The number after @key in a descriptor's fdinfo, or -1. */
static s64 fdinfo_number(u32 pid, const char *fd, const char *key, unsigned int base)
{
	char info[FDINFO_MAX];
	const char *cursor;
	u64 value;

	if (file_read(info, sizeof(info), "/proc/%u/fdinfo/%s", pid, fd) < 0)
		return -1;
	cursor = strstr(info, key);
	if (!cursor || !scan_literal(&cursor, key) || !scan_number(&cursor, base, &value))
		return -1;
	return value;
}

static int is_other_end(void *context, const char *fd)
{
	const struct search *search = context;
	const struct stat *output = &search->output;
	struct stat status;

	if (stat_descriptor(search->pid, fd, &status))
		return false;
	if (S_ISFIFO(output->st_mode))
		return status.st_ino == output->st_ino && status.st_dev == output->st_dev &&
		       (fdinfo_number(search->pid, fd, "flags:", 8) & O_ACCMODE) == O_RDONLY;
	return status.st_rdev == PTY_MASTER &&
	       fdinfo_number(search->pid, fd, "tty-index:", 10) == minor(output->st_rdev);
}

static int visit_process(void *context, const char *name)
{
	struct search *search = context;

	if (!parse_number(name, &search->pid) || is_reader(search->pid) ||
	    file_each_entry(is_other_end, search, "/proc/%s/fd", name) <= 0)
		return 0;
	say("not tracing process %s, which reads these lines", name);
	pids[nr_pids++] = search->pid;
	return nr_pids == ARRAY_SIZE(pids);
}

void readers_find(void)
{
	struct search search;

	pids[nr_pids++] = getpid();
	for (unsigned int i = 0; i < nr_pids && nr_pids < ARRAY_SIZE(pids); i++)
		if (!stat_descriptor(pids[i], "1", &search.output) &&
		    (S_ISFIFO(search.output.st_mode) ||
		     major(search.output.st_rdev) == PTY_SLAVE_MAJOR))
			file_each_entry(visit_process, &search, "/proc");
}
