/* SPDX-License-Identifier: MIT */
/* Source lines and inlined functions, from DWARF. Each unit is indexed when it is first used. */
#pragma once

#include "host/symbols/binary.h"
#include "host/symbols/frame.h"

/* The most functions inlined into one another that are shown for one address. */
#define INLINE_DEPTH_MAX 64

/* NULL if it has no DWARF that can be read. */
struct source *source_new(struct binary *binary);

/*
 * Interns @frame, which is the function at @address, with its source line and with all that is
 * inlined there. Returns the innermost frame.
 */
const struct frame *source_expand(struct source *source, u64 address, struct frame frame);
