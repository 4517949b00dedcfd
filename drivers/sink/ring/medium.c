/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <linux/major.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/medium.h"

static int transfer(const struct medium *medium, u64 offset, u8 *bytes, size_t size, bool writing)
{
	while (size) {
		ssize_t done = writing ? pwrite(medium->fd, bytes, size, (off_t)offset) :
					 pread(medium->fd, bytes, size, (off_t)offset);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return done ? -errno : -EIO;
		bytes += done;
		offset += done;
		size -= done;
	}
	return 0;
}

static int read_at(const struct medium *medium, u64 offset, void *bytes, size_t size)
{
	return transfer(medium, offset, bytes, size, false);
}

static int write_at(const struct medium *medium, u64 offset, const void *bytes, size_t size)
{
	return transfer(medium, offset, (u8 *)bytes, size, true);
}

static int sync_data(const struct medium *medium)
{
	while (fdatasync(medium->fd))
		if (errno != EINTR)
			return -errno;
	return 0;
}

u64 medium_skip_bad(const struct medium *medium, u64 offset)
{
	while (medium_is_flash(medium) && offset < medium->size && medium->is_bad(medium, offset))
		offset = ALIGN_UP(offset + 1, medium->erase_unit);
	return offset;
}

enum medium_kind medium_kind(const char *path, const struct stat *status)
{
	if (IS_ENABLED(CONFIG_SINK_RAM) && !strncmp(path, MEMORY_PREFIX, strlen(MEMORY_PREFIX)))
		return MEDIUM_MEMORY;
	if (!status || S_ISREG(status->st_mode))
		return MEDIUM_FILE;
	if (S_ISBLK(status->st_mode))
		return MEDIUM_BLOCK_DEVICE;
	if (S_ISCHR(status->st_mode) && major(status->st_rdev) == MTD_CHAR_MAJOR)
		return MEDIUM_FLASH;
	return MEDIUM_NONE;
}

int medium_lock(int fd, const char *path)
{
	/* A file system without locks is no reason not to record. */
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(EBUSY, "another mote is writing '%s'\nstop it, or record elsewhere",
			    path);
	return 0;
}

static int setup(struct medium *medium, int flags, u64 size)
{
	off_t end;

	if (IS_ENABLED(CONFIG_SINK_RAM) && medium->kind == MEDIUM_MEMORY)
		return memory_setup(medium, flags, size);
	end = lseek(medium->fd, 0, SEEK_END);
	if (end < 0)
		return fail(errno, "cannot open '%s': %m", medium->name);
	medium->size = end;
	return medium_is_flash(medium) ? mtd_setup(medium) : 0;
}

int medium_open(struct medium *medium, const char *path, int flags, u64 size)
{
	struct stat status;
	const char *file = path;
	int error = 0;

	*medium = (struct medium){
		.name = path,
		.kind = medium_kind(path, stat(path, &status) ? NULL : &status),
		.write_unit = FILE_WRITE_UNIT,
		.read = read_at,
		.write = write_at,
		.sync = sync_data,
	};
	if (!IS_ENABLED(CONFIG_SINK_MTD) && medium->kind == MEDIUM_FLASH)
		return not_built(path, "SINK_MTD");
	if (!IS_ENABLED(CONFIG_SINK_BLOCK_DEVICE) && medium->kind == MEDIUM_BLOCK_DEVICE)
		return not_built(path, "SINK_BLOCK_DEVICE");
	if (IS_ENABLED(CONFIG_RING_COPY) && medium->kind == MEDIUM_NONE)
		return fail(EINVAL, "'%s' cannot hold a ring", path);
	if (IS_ENABLED(CONFIG_SINK_RAM) && medium->kind == MEDIUM_MEMORY) {
		file = MEMORY_DEVICE;
		flags |= O_SYNC; /* maps it uncached: a reset does not write the caches back */
	}
	/* On a block device O_EXCL fails if it is mounted or claimed, and keeps it from being so.
	 */
	if (medium->kind == MEDIUM_BLOCK_DEVICE && flags != O_RDONLY)
		flags |= O_EXCL;

	medium->fd = open(file, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (medium->fd < 0)
		return fail(errno, "cannot open '%s': %m%s", file,
			    IS_ENABLED(CONFIG_SINK_BLOCK_DEVICE) && errno == EBUSY ?
				    "\nit is mounted, or another mote is writing it" :
				    "");
	/* udev locks a block device while it probes it, so there O_EXCL alone must do. */
	if ((flags & O_RDWR) && medium->kind != MEDIUM_BLOCK_DEVICE)
		error = medium_lock(medium->fd, path);
	if (!error)
		error = setup(medium, flags, size);
	if (error)
		medium_close(medium);
	return error;
}

void medium_close(struct medium *medium)
{
	/* A mapping would keep the lock. */
	if (IS_ENABLED(CONFIG_SINK_RAM) && medium->memory)
		munmap(medium->memory, medium->size);
	close(medium->fd);
}
