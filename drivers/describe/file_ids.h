/* SPDX-License-Identifier: MIT */
/*
 * The build ids of mapped files that the kernel gave none for. A file may lie on a file system that
 * hangs, so a worker opens it. While that one is stuck, mappings go without build ids.
 */
#pragma once

#include "core/record/abi.h"

/* Needs CONFIG_BUILD_ID_THREAD; without it the caller's thread opens files. As worker_start(). */
int file_ids_start(void);
/* Replaces the device and inode in @body by the build id, if that is found within 500 ms. */
bool file_id_find(struct mmap2_body *body, const char *path);
