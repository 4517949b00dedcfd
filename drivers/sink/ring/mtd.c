/* SPDX-License-Identifier: MIT */
/* Raw NOR and NAND flash, through /dev/mtdN. */
#include <mtd/mtd-user.h>
#include <sys/ioctl.h>

#include "core/lib/message.h"
#include "drivers/sink/ring/ring.h"

/*
 * No block crosses an erase unit, so NOR's 4 KiB sectors are grouped: each on its own would be
 * half padding. NAND's are never smaller than this.
 */
#define ERASE_UNIT_MIN (16 * KIB)
/* One is being filled and the next erased, and the rest must still hold a whole segment. */
#define ERASE_UNITS_MIN 4

static bool mtd_is_bad(const struct medium *medium, u64 offset)
{
	return ioctl(medium->fd, MEMGETBADBLOCK, &offset) > 0;
}

static int mtd_erase(const struct medium *medium, u64 offset)
{
	struct erase_info_user64 range = { .start = offset, .length = medium->erase_unit };
	int error = ioctl(medium->fd, MEMERASE64, &range) ? -errno : 0;

	if (error == -EIO)
		ioctl(medium->fd, MEMSETBADBLOCK, &offset);
	return error;
}

/* Reads succeed in spite of uncorrectable ECC errors; the blocks' checksums catch those. */
int mtd_setup(struct medium *medium)
{
	struct mtd_info_user info;

	if (ioctl(medium->fd, MEMGETINFO, &info))
		return fail(errno, "cannot ask '%s' for its geometry: %m", medium->name);
	if (!info.erasesize || info.writesize > WRITE_UNIT_MAX)
		return fail(EOPNOTSUPP, "'%s' cannot be erased, or has pages of more than %u bytes",
			    medium->name, WRITE_UNIT_MAX);

	medium->write_unit = info.writesize;
	medium->erase_unit = ALIGN_UP(max(ERASE_UNIT_MIN, RING_PENDING_MAX(info.writesize)),
				      info.erasesize);
	medium->size -= medium->size % medium->erase_unit;
	medium->sync = NULL;
	medium->erase = mtd_erase;
	medium->is_bad = mtd_is_bad;
	if (medium->size < (u64)ERASE_UNITS_MIN * medium->erase_unit)
		return fail(ENOSPC,
			    "'%s' is too small for a ring\nit needs %u erase blocks of %u bytes",
			    medium->name, ERASE_UNITS_MIN, medium->erase_unit);
	return 0;
}
