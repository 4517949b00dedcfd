/* SPDX-License-Identifier: MIT */
/* Writing a core file in the kernel's stead, by its rules: see core(5). */
#pragma once

#include "core/lib/types.h"

/*
 * Copies standard input to @path, as thread @tid sees that path and with its rights, up to @limit
 * bytes. With @is_privileged the file is root's, as for fs.suid_dumpable=2. The process gives up
 * root for good. Returns 0 or a silent error.
 */
int core_file_write(const char *path, u32 tid, bool is_privileged, u64 limit);
