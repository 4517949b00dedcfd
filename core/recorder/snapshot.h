/* SPDX-License-Identifier: MIT */
/*
 * A snapshot: fires the window, and follows it until all up to its end is durable, with its names.
 * Triggers that keep the window open do not hold it up.
 */
#pragma once

#include "core/recorder/tiers.h"

enum snapshot_state {
	SNAPSHOT_STORED,
	SNAPSHOT_FAILED, /* the sink has failed, or has lost data since the snapshot before */
	SNAPSHOT_RECORDING,
	SNAPSHOT_NAMING,
	SNAPSHOT_WRITING,
};

struct snapshot {
	struct tiers *tiers; /* the owner sets it, and zeroes the rest */
	enum snapshot_state state;
	u64 ends_at;
	u32 ticket, data_losses;
};

/* One that is under way starts again, and then stands for both. */
void snapshot_take(struct snapshot *snapshot, const char *reason);
/* The same for a window that has been fired already. */
void snapshot_follow(struct snapshot *snapshot);
/* Runs at each tick of the loop. Returns whether the snapshot is over, one way or the other. */
bool snapshot_poll(struct snapshot *snapshot);
