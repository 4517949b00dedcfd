/* SPDX-License-Identifier: MIT */
/* Makes a file's DWARF ready for libdw, and notes what of it cannot be read. */
#pragma once

#include "host/symbols/binary.h"

/* The most bytes that one compressed section may grow to. */
#define DEBUG_SECTION_MAX (4096ull * MIB)

/* Notes what the section headers alone give away. This is quick. */
void debug_data_check(struct binary *binary);

/* The path of the file into which dwz moved a part of it, or NULL; and that file's @build_id. */
const char *debug_data_shared_path(const struct binary *binary, const char **build_id);

/* NULL if it has no debug data, or none that can be read. Set its shared file before. */
Dwarf *binary_dwarf(struct binary *binary);
