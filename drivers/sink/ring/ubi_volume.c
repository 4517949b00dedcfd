// SPDX-License-Identifier: MIT
/* A dynamic UBI volume, /dev/ubiX_Y: flash with no bad blocks, whose wear UBI spreads. */
#include <mtd/ubi-user.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "core/lib/message.h"
#include "drivers/kernel/file.h"
#include "drivers/sink/ring/flash.h"

/* UBI has no fixed major number, so sysfs must tell. */
#define ATTRIBUTE(status, name) \
	"/sys/dev/char/%u:%u/" name, major((status)->st_rdev), minor((status)->st_rdev)

bool is_ubi_volume(const struct stat *status)
{
	s64 size;

	return S_ISCHR(status->st_mode) &&
	       !file_read_number(&size, ATTRIBUTE(status, "usable_eb_size"));
}

static bool is_never_bad(const struct medium *medium, u64 offset)
{
	return false;
}

/* Unlike UBI_IOCEBUNMAP this waits, so the old contents cannot come back after a power cut. */
static int ubi_erase(const struct medium *medium, u64 offset)
{
	for (u64 at = offset; at < offset + medium->erase_unit; at += medium->ubi_block_size)
		if (ioctl(medium->fd, UBI_IOCEBER, &(s32){ (s32)(at / medium->ubi_block_size) }))
			return -errno;
	return 0;
}

/* UBIFS keeps writers out by itself, but ubiblock only reads. */
static bool has_block_device(const struct stat *status)
{
	char text[64], first[2];
	const char *name;

	file_read(text, sizeof(text), ATTRIBUTE(status, "uevent"));
	name = strstr(text, "DEVNAME=ubi");
	if (!name)
		return false;
	name += strlen("DEVNAME=ubi");
	return file_read(first, sizeof(first), "/sys/class/block/ubiblock%.*s/dev",
			 (int)strcspn(name, "\n"), name) > 0;
}

static int allow_writes(const struct medium *medium, const struct stat *status)
{
	struct ubi_set_vol_prop_req direct = { .property = UBI_VOL_PROP_DIRECT_WRITE, .value = 1 };
	char type[sizeof("dynamic")];

	file_read(type, sizeof(type), ATTRIBUTE(status, "type"));
	if (strcmp(type, "dynamic") != 0)
		return fail(EROFS,
			    "'%s' is a static UBI volume, which can only be written as a whole\n"
			    "make a dynamic one with ubimkvol",
			    medium->name);
	if (has_block_device(status))
		return fail(EBUSY, "'%s' is in use by ubiblock\nmake another volume with ubimkvol",
			    medium->name);
	if (ioctl(medium->fd, UBI_IOCSETVOLPROP, &direct))
		return fail(errno, "cannot write to the UBI volume '%s': %m", medium->name);
	return 0;
}

int ubi_setup(struct medium *medium, const struct stat *status, bool for_writing)
{
	s64 page_size = 0, block_size = 0;
	int error = for_writing ? allow_writes(medium, status) : 0;

	file_read_number(&page_size, ATTRIBUTE(status, "../min_io_size"));
	file_read_number(&block_size, ATTRIBUTE(status, "usable_eb_size"));
	medium->ubi_block_size = block_size;
	medium->erase = ubi_erase;
	medium->is_bad = is_never_bad;
	return error ?: flash_set_geometry(medium, page_size, block_size);
}
