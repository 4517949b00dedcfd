// SPDX-License-Identifier: MIT
#include "drivers/crash/core_file.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"

#define GROUPS_MAX 256
#define PAGE	   (4 * KIB)

struct rights {
	u64 uid, gid;
	size_t nr_groups;
	gid_t groups[GROUPS_MAX];
};

/* Of the ids in a line, that for the file system is the last. */
static int read_rights(void *context, const char *line)
{
	struct rights *rights = context;
	u64 id;

	if (scan_literal(&line, "Uid:"))
		while (scan_number(&line, 10, &id))
			rights->uid = id;
	else if (scan_literal(&line, "Gid:"))
		while (scan_number(&line, 10, &id))
			rights->gid = id;
	else if (scan_literal(&line, "Groups:"))
		while (rights->nr_groups < GROUPS_MAX && scan_number(&line, 10, &id))
			rights->groups[rights->nr_groups++] = id;
	/* The thread was killed meanwhile, and another has its id. */
	else if (scan_literal(&line, "CoreDumping:\t0"))
		return -ESRCH;
	return 0;
}

/* All is read through one open folder of /proc, so it is all of one thread. */
static int become(u32 tid)
{
	struct rights rights = { 0 };
	int task = file_open(O_PATH, "/proc/%u", tid), folder;

	if (fchdir(task) || file_each_line(read_rights, &rights, "status"))
		return -ESRCH;
	folder = file_open(O_PATH, "cwd");
	if (chroot("root") || fchdir(folder) || setgroups(rights.nr_groups, rights.groups) ||
	    setgid(rights.gid) || setuid(rights.uid))
		return -errno;
	return 0;
}

static size_t read_page(u8 *page)
{
	size_t size = 0;
	ssize_t got;

	while (size < PAGE && (got = read(STDIN_FILENO, page + size, PAGE - size)) > 0)
		size += got;
	return size;
}

/* Memory that was never touched comes as zeros. It becomes holes, which the limit leaves out. */
static int copy(int fd, u64 limit)
{
	u8 page[PAGE];
	size_t size;
	int error = 0;

	while (!error && (size = read_page(page))) {
		if (!page[0] && !memcmp(page, page + 1, size - 1)) {
			lseek(fd, (off_t)size, SEEK_CUR);
			continue;
		}
		if (size > limit)
			break;
		limit -= size;
		error = write_all(fd, page, size);
	}
	return error ?: ftruncate(fd, lseek(fd, 0, SEEK_CUR)) ? -errno : 0;
}

int core_file_write(const char *path, u32 tid, bool is_privileged, u64 limit)
{
	struct stat status;
	int fd;

	if (limit < (u64)getpagesize() || (is_privileged && *path != '/'))
		return 0;
	if (!is_privileged) {
		int error = become(tid);

		if (error)
			return error;
		unlink(path);
	}
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW, 0600);
	if (fd < 0 || fstat(fd, &status))
		return -errno;
	/* On a file system such as FAT, others could read it. */
	if (status.st_uid != geteuid() || status.st_mode & (S_IRWXG | S_IRWXO))
		return -EPERM;
	return copy(fd, limit);
}
