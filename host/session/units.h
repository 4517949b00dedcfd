/* SPDX-License-Identifier: MIT */
/* Quantities as people read them. The text comes back by value: printf("%s", as_size(n).text). */
#pragma once

#include "arch/arch.h"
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
/* To the second, and as --since takes it; "unknown" for 0. */
struct phrase as_short_date(u64 nanoseconds);
/* SIGSEGV, or "signal 34", as @kernel numbers them. It may be NULL. */
struct phrase as_signal(const struct arch_abi *kernel, unsigned int number);
/* That signal's number in this program's <signal.h>, or 0 if it has no name there. */
int local_signal(const struct arch_abi *kernel, unsigned int number);
/* "1 sample", "2 samples" */
struct phrase as_count(u64 count, const char *noun);

/* @text made printable, and quoted if a shell needs that. The caller frees it. */
char *shell_word(const char *text);

static inline double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}
