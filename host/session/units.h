/* SPDX-License-Identifier: MIT */
/* Quantities as people read them. The text comes back by value: printf("%s", as_size(n).text). */
#pragma once

#include "core/lib/types.h"

struct phrase {
	char text[64];
};

/* 1234.567890, as perf shows a time; with @nanoseconds, three digits more. */
struct phrase as_seconds(u64 time, bool nanoseconds);
/* 12.3 ms, 4.56 s, 2 h 05 min */
struct phrase as_duration(u64 nanoseconds);
/* 512 bytes, 1.5 MiB */
struct phrase as_size(u64 bytes);
/* 2026-01-31T23:59:59.123456Z */
struct phrase as_date(u64 nanoseconds);
/* "1 sample", "2 samples" */
struct phrase as_count(u64 count, const char *noun);

static inline double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
