/* SPDX-License-Identifier: MIT */
/* gzip in memory, which pprof expects and which browsers can unpack. */
#pragma once

#include <glib.h>

/* The caller frees the result. */
GByteArray *gzip(const GByteArray *plain);
