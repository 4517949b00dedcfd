/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring.h"
#include "drivers/sink/ring/ring_watch.h"

/* Copying a larger ring would hold the writer up for too long. */
#define RESCUE_MAX (256 * MIB)

void ring_watch_start(struct ring_watch *watch, const char *path)
{
	/* The kernel's count includes the NUL, whose place the slash takes. */
	long used = path[0] == '/' ? 0 : syscall(SYS_getcwd, watch->path, sizeof(watch->path));

	if (used < 0 || used + strlen(path) >= sizeof(watch->path)) {
		watch->path[0] = '\0';
		return;
	}
	if (used)
		watch->path[used - 1] = '/';
	memcpy(watch->path + used, path, strlen(path) + 1);
}

enum file_change ring_watch_check(const struct ring_watch *watch, const struct medium *medium,
				  bool by_name)
{
	struct stat held, named;

	if (medium->kind != MEDIUM_FILE || fstat(medium->fd, &held))
		return FILE_UNCHANGED;
	if ((u64)held.st_size < medium->size)
		return FILE_TRUNCATED;
	if (!by_name || watch->path[0] != '/')
		return FILE_UNCHANGED;
	if (!stat(watch->path, &named))
		return named.st_ino == held.st_ino && named.st_dev == held.st_dev ? FILE_UNCHANGED :
										    FILE_REPLACED;
	if (errno != ENOENT && errno != ENOTDIR)
		return FILE_UNCHANGED;
	return held.st_nlink ? FILE_REPLACED : FILE_DELETED;
}

const char *file_change_name(enum file_change change)
{
	return change == FILE_TRUNCATED ? "truncated" :
	       change == FILE_DELETED	? "deleted" :
					  "renamed or replaced";
}

/* A copy that a power cut interrupts is a truncated ring, which the next start mends. */
static int rescue(const struct medium *from, struct medium *to)
{
	u8 chunk[4 * FILE_WRITE_UNIT];
	int error = from->size > RESCUE_MAX ? -EFBIG : 0;

	syscall(SYS_fchmod, to->fd, S_IRUSR | S_IWUSR);
	for (u64 at = 0; at < from->size && !error; at += sizeof(chunk)) {
		size_t size = min(sizeof(chunk), from->size - at);

		error = from->read(from, at, chunk, size) ?: to->write(to, at, chunk, size);
	}
	if (!(error ?: to->sync(to) ?: ring_sync_folder(to->name))) {
		to->size = from->size;
		return 1;
	}
	return ftruncate(to->fd, 0) ? fail(errno, "cannot empty '%s': %m", to->name) : 0;
}

/* If a write came between the truncation and the check, the little that is there has no start. */
static int take_remains(struct medium *medium)
{
	off_t size;

	if (ring_starts_with_hole(medium) && ftruncate(medium->fd, 0))
		return fail(errno, "cannot empty '%s': %m", medium->name);
	size = lseek(medium->fd, 0, SEEK_END);
	if (size < 0)
		return fail(errno, "cannot measure '%s': %m", medium->name);
	medium->size = size;
	return 0;
}

int ring_watch_follow(const struct ring_watch *watch, struct medium *medium,
		      enum file_change change)
{
	struct medium next;
	int result;

	if (change == FILE_TRUNCATED)
		return take_remains(medium);
	result = medium_open(&next, watch->path, O_RDWR | O_CREAT, 0);
	if (result)
		return result;
	if (next.kind != MEDIUM_FILE)
		result = fail(EINVAL, "'%s' is no longer a file\nstart mote again", next.name);
	else if (!next.size)
		result = rescue(medium, &next);
	medium_close(result < 0 ? &next : medium);
	if (result >= 0)
		*medium = next;
	return result;
}
