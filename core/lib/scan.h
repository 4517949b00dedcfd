/* SPDX-License-Identifier: MIT */
/*
 * Numbers and words out of NUL-terminated text: the user's, and the kernel's under /proc and /sys.
 * A scan_ function advances its cursor only if it succeeds. Nothing here prints a message.
 */
#pragma once

#include "core/lib/types.h"

void scan_blanks(const char **cursor);
/* Takes @literal if the text starts with it. */
bool scan_literal(const char **cursor, const char *literal);
/* Skips blanks, then takes digits in @base; base 0 is decimal, or hex after 0x. No overflow. */
bool scan_number(const char **cursor, unsigned int base, u64 *value);
/* Takes a decimal number with an optional sign and fraction, such as -1.5, times 1000. */
bool scan_thousandths(const char **cursor, s64 *value);
/* Skips blanks, then a word. Returns the word's length: it ends where the cursor now is. */
size_t scan_word(const char **cursor);
/* Takes the next "N" or "N-M" of a list with commas, and its comma. */
bool scan_range(const char **cursor, u32 *first, u32 *last);

/* These take the whole text. Units are in any letter case, after an optional blank. */
bool parse_number(const char *text, u64 *value);
/* 4096, 16M, 1.5 GiB: K, M and G, with or without B or iB, are powers of 1024. */
bool parse_size(const char *text, u64 *bytes);
/* 250ms, 1.5 s: ns, us, ms, s, m or min, h, d. A bare number counts @unit nanoseconds. */
bool parse_time(const char *text, u64 unit, u64 *nanoseconds);
