/* SPDX-License-Identifier: MIT */
/*
 * The history: coded segments that wait in RAM between the coder and the writer. While it is
 * armed it forgets its oldest segment to make room, and passes nothing on. While it is open, all
 * goes on to the writer as fast as that takes it, which before a sink has appeared is not at all.
 */
#pragma once

#include "core/pipe/queue.h"

/* Takes the recorder's payloads from now on. The size of @bytes is a power of two. */
void history_init(u8 *bytes, u32 size);
bool history_in_use(void);

/* A segment starts with the next payload. */
void history_begin_segment(u64 time);
void history_put(unsigned int flags, const void *payload, size_t size);

/* Opens it, from the last segment that began by @time. Returns when the first one kept began. */
u64 history_open(u64 time);
/* Arms it, from the next segment on. */
void history_arm(void);

/* Moves what it can to the writer, or with @all waits for it. Returns whether any is left. */
bool history_pump(bool all);

/* When the oldest segment that is still to be decided on began. */
u64 history_start(void);
