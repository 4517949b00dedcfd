/* SPDX-License-Identifier: MIT */
/*
 * A medium: the storage under a ring. Files, block devices, raw flash, reserved RAM and the tests'
 * emulated devices all look like this, so one ring serves them all. The caller owns the struct.
 */
#pragma once

#include <sys/stat.h>

#include "core/lib/types.h"

/* The page cache writes whole pages, so this is the least that a flush of a file touches. */
#define FILE_WRITE_UNIT (4 * KIB)
#define WRITE_UNIT_MAX	(IS_ENABLED(CONFIG_SINK_MTD) ? 16 * KIB : FILE_WRITE_UNIT)

enum medium_kind {
	MEDIUM_NONE, /* a stream or a port */
	MEDIUM_FILE,
	MEDIUM_BLOCK_DEVICE,
	MEDIUM_FLASH,
	MEDIUM_MEMORY,
};

/* The functions are silent, and do all that is asked or return a negative errno. */
struct medium {
	const char *name;
	enum medium_kind kind;
	u64 size;	    /* for writing, a multiple of both units */
	u32 write_unit;	    /* a torn write may spoil all of one; flash takes only whole ones */
	u32 erase_unit;	    /* of flash */
	u32 ubi_block_size; /* of a UBI volume's logical erase blocks */
	int fd;
	void *memory;

	int (*read)(const struct medium *medium, u64 offset, void *bytes, size_t size);
	int (*write)(const struct medium *medium, u64 offset, const void *bytes, size_t size);
	/* NULL if each write is durable at once. */
	int (*sync)(const struct medium *medium);
	/* Flash only. An erase unit that fails to erase is bad from then on, if the chip allows. */
	int (*erase)(const struct medium *medium, u64 offset);
	bool (*is_bad)(const struct medium *medium, u64 offset);
};

static inline bool medium_is_flash(const struct medium *medium)
{
	return IS_ENABLED(CONFIG_SINK_MTD) && medium->kind == MEDIUM_FLASH;
}

/* A constant where there are only files, which saves the 64-bit divisions. */
static inline u32 medium_write_unit(const struct medium *medium)
{
	return IS_ENABLED(CONFIG_RING_DEVICE) ? medium->write_unit : FILE_WRITE_UNIT;
}

/* What erased space reads as, and so what a ring pads with. */
static inline u8 medium_blank(const struct medium *medium)
{
	return medium_is_flash(medium) ? 0xff : 0;
}

/* Reads @size bytes into @scratch. What cannot be read is not blank. */
bool medium_is_blank(const struct medium *medium, u64 offset, u8 *scratch, size_t size);
/* The first offset from @offset on that is not in a bad erase unit; the size if there is none. */
u64 medium_skip_bad(const struct medium *medium, u64 offset);

/* @status is NULL if the path does not exist. */
enum medium_kind medium_kind(const char *path, const struct stat *status);

/*
 * Opens with the open() @flags, and for writing takes the lock. Only reserved RAM needs @size.
 * These report their errors.
 */
int medium_open(struct medium *medium, const char *path, int flags, u64 size);
int medium_lock(int fd, const char *path);
void medium_close(struct medium *medium);

/* What medium_open() does for reserved RAM, once the descriptor is open. */
int memory_setup(struct medium *medium, int flags, u64 size);

/* Reserved RAM is named by this and its physical address. */
#define MEMORY_DEVICE "/dev/mem"
#define MEMORY_PREFIX MEMORY_DEVICE "@"
