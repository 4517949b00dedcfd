/* SPDX-License-Identifier: MIT */
#include <fcntl.h>
#include <linux/major.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/lib/message.h"
#include "drivers/kernel/file_lock.h"
#include "drivers/sink/ring/flash.h"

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

bool medium_is_blank(const struct medium *medium, u64 offset, u8 *scratch, size_t size)
{
	return !medium->read(medium, offset, scratch, size) && scratch[0] == medium_blank(medium) &&
	       !memcmp(scratch, scratch + 1, size - 1);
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
		return IS_ENABLED(CONFIG_RING_DEVICE) && major(status->st_rdev) == MTD_BLOCK_MAJOR ?
			       MEDIUM_FLASH :
			       MEDIUM_BLOCK_DEVICE;
	if (S_ISCHR(status->st_mode) && major(status->st_rdev) == MTD_CHAR_MAJOR)
		return MEDIUM_FLASH;
	return IS_ENABLED(CONFIG_SINK_MTD) && is_ubi_volume(status) ? MEDIUM_FLASH : MEDIUM_NONE;
}

int medium_lock(int fd, const char *path)
{
	if (!file_lock(fd))
		return fail(EBUSY, "another mote is writing '%s'\nstop it, or record elsewhere",
			    path);
	return 0;
}

static int setup(struct medium *medium, const struct stat *status, int flags, u64 size)
{
	off_t end;

	if (IS_ENABLED(CONFIG_SINK_RAM) && medium->kind == MEDIUM_MEMORY)
		return memory_setup(medium, flags, size);
	end = lseek(medium->fd, 0, SEEK_END);
	if (end < 0)
		return fail(errno, "cannot open '%s': %m", medium->name);
	medium->size = end;
	if (!medium_is_flash(medium))
		return 0;
	return (is_ubi_volume(status) ? ubi_setup : mtd_setup)(medium, status, flags & O_RDWR);
}

/* An MTD device that cannot be written gives EACCES, even to root. */
static const char *open_cure(const struct medium *medium, const char *file, int error)
{
	if (IS_ENABLED(CONFIG_RING_DEVICE) && error == EBUSY)
		return "\nit is mounted, or another mote is writing it";
	if (medium_is_flash(medium) && error == EACCES && !access(file, R_OK | W_OK))
		return "\nit is read-only: name no /dev/mtdNro, and a partition that is not marked "
		       "'read-only' and has whole erase blocks";
	return error == ENOENT ? "\ncheck the path; its folder must exist" : "";
}

int medium_open(struct medium *medium, const char *path, int flags, u64 size)
{
	struct stat status;
	char raw_node[MTD_NODE_SIZE];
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
	if (medium_is_flash(medium) && S_ISBLK(status.st_mode)) {
		file = raw_node;
		error = mtd_bypass_block_device(path, minor(status.st_rdev), flags, raw_node);
		if (error)
			return error;
	}
	/*
	 * On a block device O_EXCL fails if it is mounted or claimed, and keeps it from being so.
	 */
	if (medium->kind == MEDIUM_BLOCK_DEVICE && flags != O_RDONLY)
		flags |= O_EXCL;

	medium->fd = open(file, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (medium->fd < 0) {
		error = errno;
		return fail(error, "cannot open '%s': %m%pL", file, open_cure(medium, file, error));
	}
	/* udev locks a block device while it probes it, so there O_EXCL alone must do. */
	if ((flags & O_RDWR) && medium->kind != MEDIUM_BLOCK_DEVICE)
		error = medium_lock(medium->fd, path);
	if (!error)
		error = setup(medium, &status, flags, size);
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
