/* SPDX-License-Identifier: MIT */
/* What a running recorder says about itself. */
#pragma once

#include "core/lib/buf.h"
#include "core/loop/loop.h"

/* Keeps the counts that rates and the ring's reach are worked out from. Call it often. */
void status_observe(const struct loop *loop);
/* Lines of "key: value". */
void status_describe(const struct loop *loop, struct buf *text);
