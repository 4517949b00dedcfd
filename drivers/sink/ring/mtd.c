/* SPDX-License-Identifier: MIT */
/* Raw NOR and NAND flash, and RAM that looks like it, through /dev/mtdN. */
#include <mtd/mtd-user.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/flash.h"
#include "drivers/sink/ring/ring.h"

#ifndef MTD_SLC_ON_MLC_EMULATION
#define MTD_SLC_ON_MLC_EMULATION 0x4000
#endif

/*
 * No block crosses an erase unit, so NOR's 4 KiB sectors are grouped: each on its own would be
 * half padding. NAND's are never smaller than this.
 */
#define ERASE_UNIT_MIN (16 * KIB)
/* One is being filled and the next erased, and the rest must still hold a whole segment. */
#define ERASE_UNITS_MIN 4
/* To program a byte, the kernel fills its word with ones, which not every NOR leaves as it was. */
#define BUS_WORD 4

static bool last_erase_worked;

static bool mtd_is_bad(const struct medium *medium, u64 offset)
{
	return ioctl(medium->fd, MEMGETBADBLOCK, &offset) > 0;
}

/* NAND whose write-protect pin is set gives EIO too, for every block, and none of them is bad. */
static int mtd_erase(const struct medium *medium, u64 offset)
{
	struct erase_info_user64 range = { .start = offset, .length = medium->erase_unit };
	int error = ioctl(medium->fd, MEMERASE64, &range) ? -errno : 0;

	if (error == -EIO && last_erase_worked)
		ioctl(medium->fd, MEMSETBADBLOCK, &offset);
	last_erase_worked = !error;
	return error;
}

/* FRAM, MRAM and SRAM need no erase, and may have none. */
static int fill_with_ones(const struct medium *medium, u64 offset)
{
	u8 ones[KIB];
	int error = 0;

	memset(ones, 0xff, sizeof(ones));
	for (u32 at = 0; at < medium->erase_unit && !error; at += sizeof(ones))
		error = medium->write(medium, offset + at, ones,
				      min(sizeof(ones), medium->erase_unit - at));
	return error;
}

int flash_set_geometry(struct medium *medium, u32 page_size, u32 block_size)
{
	u32 least = max(ERASE_UNIT_MIN, RING_PENDING_MAX(page_size));

	medium->erase_unit = block_size ? ALIGN_UP(least, block_size) : 0;
	if (!medium->erase_unit || !page_size || page_size > WRITE_UNIT_MAX)
		return fail(EOPNOTSUPP, "'%s' cannot be erased, or has pages of more than %u bytes",
			    medium->name, WRITE_UNIT_MAX);
	medium->write_unit = page_size;
	medium->size -= medium->size % medium->erase_unit;
	medium->sync = NULL;
	if (medium->size < (u64)ERASE_UNITS_MIN * medium->erase_unit)
		return fail(ENOSPC,
			    "'%s' is too small for a ring\nit needs %u erase blocks of %u bytes",
			    medium->name, ERASE_UNITS_MIN, medium->erase_unit);
	return 0;
}

/* SPI NOR ignores writes to a locked block without a word. Most other chips cannot say. */
static bool has_locked_block(const struct medium *medium, u32 block_size)
{
	int locked = 0;

	for (u64 at = 0; block_size && at < min(medium->size, UINT32_MAX) && !locked;
	     at += block_size)
		locked = ioctl(medium->fd, MEMISLOCKED,
			       &(struct erase_info_user){ at, block_size });
	return locked > 0;
}

static int check_writable(const struct medium *medium, const struct mtd_info_user *info)
{
	if (info->type == MTD_MLCNANDFLASH && !(info->flags & MTD_SLC_ON_MLC_EMULATION))
		return fail(
			EOPNOTSUPP,
			"'%s' is MLC NAND, where a power cut spoils pages that were written before\n"
			"give its partition 'slc-mode' in the device tree, or record elsewhere",
			medium->name);
	if (has_locked_block(medium, info->erasesize))
		return fail(EROFS, "'%s' has locked erase blocks\nunlock them with flash_unlock",
			    medium->name);
	return 0;
}

/* Reads succeed in spite of uncorrectable ECC errors; the blocks' checksums catch those. */
int mtd_setup(struct medium *medium, const struct stat *status, bool for_writing)
{
	u32 index = minor(status->st_rdev) / (S_ISCHR(status->st_mode) ? 2 : 1);
	struct mtd_info_user info;
	int error = 0;

	if (ioctl(medium->fd, MEMGETINFO, &info))
		return fail(errno, "cannot ask '%s' for its geometry: %m", medium->name);
	if (for_writing)
		error = mtd_check_unused(medium->name, index) ?: check_writable(medium, &info);
	medium->is_bad = mtd_is_bad;
	medium->erase = info.flags & MTD_NO_ERASE ? fill_with_ones : mtd_erase;
	/* Such a chip may give no erase size, or its whole size. */
	if (info.flags & MTD_NO_ERASE &&
	    (!info.erasesize || medium->size / info.erasesize < ERASE_UNITS_MIN))
		info.erasesize = info.writesize;
	return error ?:
		       flash_set_geometry(medium, info.writesize == 1 ? BUS_WORD : info.writesize,
					  info.erasesize);
}
