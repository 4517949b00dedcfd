/* SPDX-License-Identifier: MIT */
/*
 * Armor: blocks as printable lines, for consoles and loggers. A line is the mark and up to 76
 * characters of base64. Each block starts a line. A reader ignores whatever else a line holds.
 */
#pragma once

#include "core/lib/types.h"

#define ARMOR_MARK	  "#~"
#define ARMOR_MARK_LENGTH (sizeof(ARMOR_MARK) - 1)
#define ARMOR_LINE_BYTES  57
#define ARMOR_LINE_DIGITS (ARMOR_LINE_BYTES / 3 * 4)
#define ARMOR_LINE_MAX	  (ARMOR_MARK_LENGTH + ARMOR_LINE_DIGITS + 1)

/* Makes one line, with its newline, of at most ARMOR_LINE_BYTES. Returns its length. */
size_t armor_line(char line[ARMOR_LINE_MAX], const u8 *bytes, size_t size);
