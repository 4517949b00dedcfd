/* SPDX-License-Identifier: MIT */
/*
 * Holds a sink to its rate, by making the writer wait. The recorder then meets a limit on
 * flash wear just as it meets a slow link: its queue fills, and it thins the samples.
 */
#pragma once

#include "core/recorder/sink.h"

struct pace {
	u32 rate; /* bytes a second, or 0 for no limit */
	u64 paid_at;
};

/* Lowers traits->rate to @limit, unless that is 0, and paces to the result. */
void pace_start(struct pace *pace, struct sink_traits *traits, u64 limit);
/* Waits until all that was spent is paid for. */
void pace_wait(const struct pace *pace);
void pace_spend(struct pace *pace, u64 bytes);
