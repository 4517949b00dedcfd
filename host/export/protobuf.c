// SPDX-License-Identifier: MIT
#include "host/export/protobuf.h"

#include <string.h>

#define VARINT_MAX     10
#define VARINT_BITS    7
#define VARINT_MORE    0x80
#define WIRE_TYPE_BITS 3

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_LENGTH = 2
};

static size_t encode(u8 *bytes, u64 value)
{
	size_t size = 0;

	for (; value >= VARINT_MORE; value >>= VARINT_BITS)
		bytes[size++] = value | VARINT_MORE;
	bytes[size++] = value;
	return size;
}

void pb_varint(GByteArray *out, u64 value)
{
	u8 bytes[VARINT_MAX];

	g_byte_array_append(out, bytes, encode(bytes, value));
}

void pb_number(GByteArray *out, unsigned int field, u64 value)
{
	pb_varint(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
	pb_varint(out, value);
}

void pb_double(GByteArray *out, unsigned int field, double value)
{
	pb_varint(out, field << WIRE_TYPE_BITS | WIRE_64_BITS);
	g_byte_array_append(out, (const u8 *)&value, sizeof(value));
}

void pb_string(GByteArray *out, unsigned int field, const char *text)
{
	size_t start = pb_begin(out, field);

	g_byte_array_append(out, (const u8 *)text, strlen(text));
	pb_end(out, start);
}

size_t pb_begin(GByteArray *out, unsigned int field)
{
	pb_varint(out, field << WIRE_TYPE_BITS | WIRE_LENGTH);
	return out->len;
}

void pb_end(GByteArray *out, size_t start)
{
	u8 bytes[VARINT_MAX];
	size_t length = out->len - start, size = encode(bytes, length);

	g_byte_array_set_size(out, out->len + size);
	memmove(out->data + start + size, out->data + start, length);
	memcpy(out->data + start, bytes, size);
}
