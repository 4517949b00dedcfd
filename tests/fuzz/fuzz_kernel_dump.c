// SPDX-License-Identifier: MIT
/* The files of pstore, which hold whatever was in RAM after a reset. */
#include <stdlib.h>

#include "host/session/kernel_dump.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const char *const names[] = { "pstore/1/dmesg-0", "pstore/2/dmesg-1.enc.z",
					     "pstore/3/console-0" };
	g_autoptr(GByteArray) file = g_byte_array_append(g_byte_array_new(), data, size);
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) dumps = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		g_hash_table_insert(files, (void *)names[i], file);
	dumps = kernel_dumps_of(files);
	for (u32 i = 0; i < dumps->len; i++) {
		const GArray *lines = g_array_index(dumps, struct kernel_dump, i).lines;

		for (u32 j = 0; j < lines->len; j++)
			if (!g_utf8_validate(g_array_index(lines, struct dump_line, j).text, -1,
					     NULL))
				abort();
	}
	return 0;
}
