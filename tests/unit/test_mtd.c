// SPDX-License-Identifier: MIT
/* Chips that no emulator has, behind a fake ioctl(). */
#include <mtd/mtd-user.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <cmocka.h>

#include "drivers/sink/ring/flash.h"

#define ERASE_SIZE (64 * KIB)
#define NR_BLOCKS  8

/* The masks have a bit for each erase block. */
static struct chip {
	struct mtd_info_user info;
	u32 locked, failing, marked_bad;
} chip;

static struct medium medium;
static u8 bytes[NR_BLOCKS * ERASE_SIZE];

int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
	const struct erase_info_user64 *erase = argument;
	const struct erase_info_user *range = argument;

	switch (request) {
	case MEMGETINFO:
		*(struct mtd_info_user *)argument = chip.info;
		return 0;
	case MEMISLOCKED:
		return !!(chip.locked & BIT(range->start / ERASE_SIZE));
	case MEMERASE64:
		errno = EIO;
		return chip.failing & BIT(erase->start / ERASE_SIZE) ? -1 : 0;
	case MEMSETBADBLOCK:
		chip.marked_bad |= BIT(*(u64 *)argument / ERASE_SIZE);
		return 0;
	default:
		errno = ENOTTY;
		return -1;
	}
}

static int write_bytes(const struct medium *unused, u64 offset, const void *from, size_t size)
{
	memcpy(bytes + offset, from, size);
	return 0;
}

static int set_up(u8 type, u32 flags, u32 erase_size, bool for_writing)
{
	const struct stat status = { .st_mode = S_IFCHR, .st_rdev = makedev(90, 2000) };

	chip.info = (struct mtd_info_user){ type, flags, sizeof(bytes), erase_size, 1 };
	medium = (struct medium){ "chip", MEDIUM_FLASH, sizeof(bytes), .write = write_bytes };
	return mtd_setup(&medium, &status, for_writing);
}

static void one_locked_block_stops_a_writer_but_no_reader(void **state)
{
	chip = (struct chip){ .locked = BIT(NR_BLOCKS - 1) };
	assert_int_equal(set_up(MTD_NORFLASH, MTD_CAP_NORFLASH, ERASE_SIZE, true), -EROFS);
	assert_int_equal(set_up(MTD_NORFLASH, MTD_CAP_NORFLASH, ERASE_SIZE, false), 0);
}

static void mlc_is_written_only_in_slc_mode(void **state)
{
	chip = (struct chip){};
	assert_int_equal(set_up(MTD_MLCNANDFLASH, MTD_WRITEABLE, ERASE_SIZE, true), -EOPNOTSUPP);
	assert_int_equal(set_up(MTD_MLCNANDFLASH, MTD_WRITEABLE | MTD_SLC_ON_MLC_EMULATION,
				ERASE_SIZE, true),
			 0);
}

static u32 marked_after_a_lap(u32 failing)
{
	chip = (struct chip){ .failing = failing };
	assert_int_equal(set_up(MTD_NANDFLASH, MTD_CAP_NANDFLASH, ERASE_SIZE, true), 0);
	for (u64 at = 0; at < medium.size; at += ERASE_SIZE)
		medium.erase(&medium, at);
	return chip.marked_bad;
}

static void a_write_protected_chip_has_no_bad_blocks(void **state)
{
	assert_int_equal(marked_after_a_lap(UINT32_MAX), 0);
	assert_int_equal(marked_after_a_lap(BIT(3)), BIT(3));
}

static void a_chip_with_no_erase_is_filled(void **state)
{
	chip = (struct chip){ .failing = UINT32_MAX };
	assert_int_equal(set_up(MTD_RAM, MTD_CAP_RAM, 0, true), 0);
	assert_int_equal(medium.erase(&medium, medium.erase_unit), 0);
	for (size_t i = 0; i < sizeof(bytes); i++)
		assert_int_equal(bytes[i], i / medium.erase_unit == 1 ? 0xff : 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_locked_block_stops_a_writer_but_no_reader),
		cmocka_unit_test(mlc_is_written_only_in_slc_mode),
		cmocka_unit_test(a_write_protected_chip_has_no_bad_blocks),
		cmocka_unit_test(a_chip_with_no_erase_is_filled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
