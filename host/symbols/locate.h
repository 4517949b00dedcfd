/* SPDX-License-Identifier: MIT */
/*
 * Finds the host's copies of a device's files. A file whose build id differs is never used. A path
 * from a recording is taken below --sysroot, or below / without it, and cannot leave that folder
 * through ".." or a symbolic link.
 */
#pragma once

#include "host/symbols/image.h"

/* Sets the image's code, debug and rejected. */
void locate_binaries(struct image *image);

/* The path of an anonymous image's perf-PID.map, for the caller to free; or NULL. */
char *locate_jit_map(const struct image *image);
