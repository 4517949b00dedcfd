/* SPDX-License-Identifier: MIT */
/*
 * The decoder of format version 1, for the host. Nothing writes that version any more, so this
 * folder, with the headers that it includes, is its definition and must not change in what it
 * computes. tests/compat/ holds recordings to prove that, one of them of random records.
 */
#pragma once

#include "core/record/record.h"

/* The bytes, aligned to 8, that it needs. */
#define V1_MEMORY (1280 * KIB)

struct v1;

struct v1 *v1_init(void *memory);
/* Only a run that @restarts may follow an error, or a run that was not read to its end. */
void v1_start(struct v1 *d, bool restarts, struct bytes run);
/* Fills a cleared @record, which lasts until the next call. Returns 1, 0 at the end, or -EBADMSG.
 */
int v1_next(struct v1 *d, struct record *record);
