// SPDX-License-Identifier: MIT
#include "host/export/gzip.h"

#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define LEVEL		 4 /* the higher ones take several times as long, for a few percent */

GByteArray *gzip(const GByteArray *plain)
{
	z_stream stream = { .next_in = plain->data, .avail_in = plain->len };
	GByteArray *packed = g_byte_array_new();

	if (deflateInit2(&stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		g_error("zlib: out of memory");
	g_byte_array_set_size(packed, deflateBound(&stream, plain->len));
	stream.next_out = packed->data;
	stream.avail_out = packed->len;
	deflate(&stream, Z_FINISH);
	deflateEnd(&stream);
	return g_byte_array_set_size(packed, stream.total_out);
}
