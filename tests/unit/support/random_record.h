/* SPDX-License-Identifier: MIT */
/* Seeded records as the kernel would lay them out, written without the parser's tables. */
#pragma once

#include "core/record/record.h"

/* Each advances @seed, which must not be 0. */
u64 random_next(u64 *seed);
/* Zeros, small numbers, addresses that recur, markers and noise: what the models tell apart. */
u64 random_word(u64 *seed);
void random_layout(u64 *seed, struct layout *layout, u16 event);
/* A sample or a side-band record that fits @layout. @out has room for RECORD_MAX bytes. */
struct perf_event_header *random_record(u64 *seed, const struct layout *layout, u64 *out);
