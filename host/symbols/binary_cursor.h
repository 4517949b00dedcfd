/* SPDX-License-Identifier: MIT */
/* For those who parse the contents of an ELF file. */
#pragma once

#include "host/cursor.h"
#include "host/symbols/binary.h"

/* Over binary_bytes(), in the file's byte order. */
static inline struct cursor binary_cursor(const struct binary *binary, u64 address)
{
	struct bytes bytes = binary_bytes(binary, address);

	return (struct cursor){ bytes.at ?: (const u8 *)"", bytes.size, binary->is_big_endian };
}
