/* SPDX-License-Identifier: MIT */
/*
 * The kernel's small files and folders, without stdio or opendir, which allocate. Paths are printf
 * formats of at most PATH_LIMIT bytes; %s in them is not escaped. Errors are negative and silent:
 * the caller knows what their absence means.
 */
#pragma once

#include "core/lib/types.h"

#define PATH_LIMIT 512
/* A path of 4096 bytes, the kernel's most, with what comes before it in /proc/PID/maps. */
#define LINE_LIMIT (4096 + 128)

/* Opens close-on-exec; a new file is for its owner only. */
int file_open(int flags, const char *path, ...) PRINTF(2, 3);
/* Reads up to @size - 1 bytes and adds a NUL. Returns their number. */
int file_read(void *text, size_t size, const char *path, ...) PRINTF(3, 4);
/* Reads the number that the file starts with: decimal, perhaps negative, or hex after 0x. */
int file_read_number(s64 *value, const char *path, ...) PRINTF(2, 3);
/* Truncates the file and writes @text. */
int file_write(const char *text, const char *path, ...) PRINTF(2, 3);

/* Goes on while it returns 0. Any other value ends the walk, and is its result. */
typedef int visit_fn(void *context, const char *text);

/* Visits each line, without its newline. Lines of LINE_LIMIT or more are passed over. */
int file_each_line(visit_fn *visit, void *context, const char *path, ...) PRINTF(3, 4);
/* Visits the name of each entry in a folder, but . and .. */
int file_each_entry(visit_fn *visit, void *context, const char *path, ...) PRINTF(3, 4);
