/* SPDX-License-Identifier: MIT */
/* The wire format of protocol buffers, as far as the pprof and Perfetto exports write it. */
#pragma once

#include <glib.h>

#include "core/lib/types.h"

/* A number with no tag, as an element of a packed field. */
void pb_varint(GByteArray *out, u64 value);
void pb_number(GByteArray *out, unsigned int field, u64 value);
void pb_double(GByteArray *out, unsigned int field, double value);
void pb_string(GByteArray *out, unsigned int field, const char *text);

/* Opens a nested message or a packed field. Give what it returns to pb_end(), innermost first. */
size_t pb_begin(GByteArray *out, unsigned int field);
void pb_end(GByteArray *out, size_t start);
