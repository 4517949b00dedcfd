/* SPDX-License-Identifier: MIT */
/*
 * Holds the open sink to its rate, by making the writer wait. The recorder then meets a limit on
 * flash wear just as it meets a slow link: its queue fills, and it thins the samples.
 */
#pragma once

#include "core/pipe/sink.h"

/* Lowers traits->rate to @limit, unless that is 0, and paces to the result. */
void pace_start(struct sink_traits *traits, u64 limit);
/* Waits until all that was spent is paid for. */
void pace_wait(void);
void pace_spend(u64 bytes);
