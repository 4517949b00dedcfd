/* SPDX-License-Identifier: MIT */
/* Keeps two motes off one file, also where the kernel or the file system has no locks. */
#pragma once

#include "core/lib/types.h"

/*
 * @fd is open for writing, and holds the lock until it is closed. Returns false, silently, if
 * somebody else has it.
 */
bool file_lock(int fd);
