/* SPDX-License-Identifier: MIT */
/* Source lines and inlined functions, from DWARF. Each unit is indexed when it is first hit. */
#pragma once

#include <elfutils/libdw.h>

#include "host/symbols/frame.h"

/* The most functions inlined into one another that are shown for one address. */
#define INLINE_DEPTH_MAX 64

struct source *source_new(Dwarf *dwarf);

/*
 * Interns @frame, which is the function at @address, with its source line and with all that is
 * inlined there. Returns the innermost frame.
 */
const struct frame *source_expand(struct source *source, u64 address, struct frame frame);
