/* SPDX-License-Identifier: MIT */
/*
 * How large the kernel's buffers may be. They cannot be swapped or reclaimed, and the kernel calls
 * the OOM killer sooner than refuse them.
 */
#pragma once

#include "core/lib/types.h"

/*
 * Returns @size, at most 1 GiB, if such a buffer for each CPU fits in a quarter of the available
 * memory, or if /proc does not say. Otherwise a size that was @chosen with -m is refused, with
 * -ENOMEM, and a default gives way to the largest power of two that fits. Both come with a message.
 */
int meminfo_fit_buffers(u32 size, bool chosen);
