// SPDX-License-Identifier: MIT
#include "tests/bench/nand.h"

#include "drivers/sink/ring/medium.h"

#define NAME	   "nand"
#define PAGE	   (2 * KIB)
#define ERASE_UNIT (128 * KIB)

struct nand nand;
static u8 chip[16 * MIB];

static int read_chip(const struct medium *medium, u64 offset, void *bytes, size_t size)
{
	memcpy(bytes, chip + offset, size);
	return 0;
}

static int write_pages(const struct medium *medium, u64 offset, const void *bytes, size_t size)
{
	if ((offset | size) % PAGE)
		return -EINVAL;
	memcpy(chip + offset, bytes, size);
	nand.written += size;
	return 0;
}

static int erase(const struct medium *medium, u64 offset)
{
	memset(chip + offset, 0xff, ERASE_UNIT);
	nand.erased += nand.written ? ERASE_UNIT : 0;
	return 0;
}

static bool is_bad(const struct medium *medium, u64 offset)
{
	return false;
}

enum medium_kind __real_medium_kind(const char *path, const struct stat *status);
int __real_medium_open(struct medium *medium, const char *path, int flags, u64 size);

enum medium_kind __wrap_medium_kind(const char *path, const struct stat *status)
{
	return strcmp(path, NAME) != 0 ? __real_medium_kind(path, status) : MEDIUM_FLASH;
}

int __wrap_medium_open(struct medium *medium, const char *path, int flags, u64 size)
{
	if (strcmp(path, NAME) != 0)
		return __real_medium_open(medium, path, flags, size);
	memset(chip, 0xff, sizeof(chip));
	*medium = (struct medium){
		NAME,	  MEDIUM_FLASH,	     sizeof(chip),	   PAGE,	   ERASE_UNIT,
		.fd = -1, .read = read_chip, .write = write_pages, .erase = erase, .is_bad = is_bad,
	};
	return 0;
}
