// SPDX-License-Identifier: MIT
/* What else may be on an MTD device. The kernel lets all of them write at once. */
#include <fcntl.h>
#include <linux/major.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/lib/buf.h"
#include "core/lib/message.h"
#include "core/lib/scan.h"
#include "drivers/kernel/file.h"
#include "drivers/sink/ring/flash.h"

static int refuse_mounted(const char *path)
{
	return fail(EBUSY, "'%s' is mounted\nunmount it, or record to a file on it", path);
}

/*
 * To change a sector, mtdblock erases and rewrites its whole erase block, so a power cut would take
 * what was flushed before. It does not skip bad blocks either.
 */
int mtd_bypass_block_device(const char *path, u32 index, int flags, char node[MTD_NODE_SIZE])
{
	struct buf name = buf_init(node, MTD_NODE_SIZE);
	int fd = flags == O_RDONLY ? -1 : open(path, O_RDONLY | O_EXCL | O_CLOEXEC);
	struct stat status;

	if (fd >= 0)
		close(fd);
	else if (flags != O_RDONLY && errno == EBUSY)
		return refuse_mounted(path);
	buf_printf(&name, "/dev/mtd%u", index);
	if (stat(node, &status) || !S_ISCHR(status.st_mode) ||
	    status.st_rdev != makedev(MTD_CHAR_MAJOR, 2 * index))
		return fail(
			ENODEV,
			"'%s' rewrites whole erase blocks, and there is no '%s' to use instead\n"
			"make it with 'mknod %s c %u %u'",
			path, node, node, MTD_CHAR_MAJOR, 2 * index);
	return 0;
}

/* id parent major:minor. JFFS2 takes the number of the block device, even if there is none. */
static int is_its_mount(void *index, const char *line)
{
	u64 major, minor;

	scan_word(&line);
	scan_word(&line);
	return scan_number(&line, 10, &major) && scan_literal(&line, ":") &&
	       scan_number(&line, 10, &minor) && major == MTD_BLOCK_MAJOR && minor == *(u32 *)index;
}

static int is_its_ubi(void *index, const char *name)
{
	s64 attached;

	return !file_read_number(&attached, "/sys/class/ubi/%s/mtd_num", name) &&
	       attached == *(u32 *)index;
}

int mtd_check_unused(const char *path, u32 index)
{
	if (file_each_line(is_its_mount, &index, "/proc/self/mountinfo") > 0)
		return refuse_mounted(path);
	if (file_each_entry(is_its_ubi, &index, "/sys/class/ubi") > 0)
		return fail(
			EBUSY,
			"'%s' is attached to UBI\nrecord to one of its volumes, such as /dev/ubi0_1",
			path);
	return 0;
}
