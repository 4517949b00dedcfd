// SPDX-License-Identifier: MIT
#include "host/symbols/mini_debug.h"

#include <lzma.h>

#define STEP (64 * KIB)

/* The stream does not start with its size. Returns NULL if it is damaged or too large. */
static GByteArray *unpack(const Elf_Data *packed)
{
	lzma_stream stream = { .next_in = packed->d_buf, .avail_in = packed->d_size };
	lzma_ret status = lzma_stream_decoder(&stream, MINI_DEBUG_SIZE_MAX, 0);
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	while (status == LZMA_OK && stream.total_out < MINI_DEBUG_SIZE_MAX) {
		g_byte_array_set_size(bytes, stream.total_out + STEP);
		stream.next_out = bytes->data + stream.total_out;
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
	}
	g_byte_array_set_size(bytes, stream.total_out);
	lzma_end(&stream);
	return status == LZMA_STREAM_END ? g_steal_pointer(&bytes) : NULL;
}

struct binary *mini_debug_open(struct binary *binary)
{
	GElf_Shdr header;
	Elf_Data *packed = elf_rawdata(binary_section(binary, ".gnu_debugdata", &header), NULL);
	g_autoptr(GByteArray) bytes = NULL;

	if (!packed || !packed->d_buf)
		return NULL;
	bytes = unpack(packed);
	if (bytes)
		binary->inner = binary_from_bytes(binary->path,
						  (struct bytes){ bytes->data, bytes->len });
	if (!binary->inner)
		binary_unread(binary,
			      "its .gnu_debugdata is damaged, not xz, or larger than %u MiB: "
			      "give the unstripped file to --symbols",
			      (u32)(MINI_DEBUG_SIZE_MAX / MIB));
	return binary->inner;
}
