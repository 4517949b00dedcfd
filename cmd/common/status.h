/* SPDX-License-Identifier: MIT */
/* What a running recorder says about itself. */
#pragma once

#include "core/lib/buf.h"

/* Keeps the readings that rates and the ring's reach are worked out from. Call it often. */
void status_observe(u64 now);
/* Lines of "key: value". */
void status_describe(struct buf *text);
