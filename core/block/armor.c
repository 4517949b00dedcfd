/* SPDX-License-Identifier: MIT */
#include <string.h>

#include "core/block/armor.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

size_t armor_line(char line[ARMOR_LINE_MAX], const u8 *bytes, size_t size)
{
	char *out = mempcpy(line, ARMOR_MARK, ARMOR_MARK_LENGTH);

	for (size_t at = 0; at < size; at += 3) {
		size_t count = min(size - at, 3);
		u32 group = 0;

		for (size_t i = 0; i < count; i++)
			group |= (u32)bytes[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			*out++ = (char)(i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
	*out++ = '\n';
	return out - line;
}
