/* SPDX-License-Identifier: MIT */
/*
 * The index of the folders that --symbols and --sysroot name, built at the first question. The walk
 * follows no symbolic link, so every path that it gives lies inside those folders.
 */
#pragma once

#include <glib.h>

#define JIT_MAP_PATTERN "perf-*.map"

/* Each returns a list of paths, owned by the index. @build_id is interned. */
const GSList *index_by_build_id(const char *build_id);
/* ELF files, by the last part of their path. */
const GSList *index_by_name(const char *name);
/* The files whose names match JIT_MAP_PATTERN. */
const GSList *index_jit_maps(void);
