/* SPDX-License-Identifier: MIT */
/* The media that are erased before they are written: MTD devices and UBI volumes. */
#pragma once

#include "drivers/sink/ring/medium.h"

#define MTD_NODE_SIZE sizeof("/dev/mtd4294967295")

/* Silent. */
bool is_ubi_volume(const struct stat *status);

/* The rest report their errors. */

/* Sets @node to the /dev/mtdN behind /dev/mtdblockN at @path. */
int mtd_bypass_block_device(const char *path, u32 index, int flags, char node[MTD_NODE_SIZE]);
/* Refuses MTD device @index if it is mounted or attached to UBI. */
int mtd_check_unused(const char *path, u32 index);

/* What medium_open() does for these kinds, once the descriptor is open. */
int mtd_setup(struct medium *medium, const struct stat *status, bool for_writing);
int ubi_setup(struct medium *medium, const struct stat *status, bool for_writing);
/* Sets the units and the size from those of a page and of an erase block. */
int flash_set_geometry(struct medium *medium, u32 page_size, u32 block_size);
