/* SPDX-License-Identifier: MIT */
/*
 * A device's paths on the host. They are taken below --sysroot, or below / without it, and cannot
 * leave that folder through ".." or a symbolic link.
 */
#pragma once

#include "host/symbols/image.h"

/* NULL if there is no such file. One that is there and cannot be read is noted in @image. */
struct binary *sysroot_open(struct image *image, const char *format, ...) PRINTF(2, 3);

/* The paths of all perf-PID.map in the folders and, if @local, in this machine's /tmp. */
GPtrArray *sysroot_jit_maps(bool local);
