/* SPDX-License-Identifier: MIT */
/* MiniDebugInfo: an ELF file of symbols, compressed with xz, in a stripped file's .gnu_debugdata.
 */
#pragma once

#include "host/symbols/binary.h"

#define MINI_DEBUG_SIZE_MAX (256 * MIB)

/* The inner file, which @binary owns; or NULL. */
struct binary *mini_debug_open(struct binary *binary);
