/* SPDX-License-Identifier: MIT */
/*
 * The merge: takes the heads of all lanes in time order, in place. A record that is late in its
 * own lane keeps its time and its place; the host sorts. The caller owns the storage.
 */
#pragma once

#include "core/loop/source.h"

struct merge_slot {
	struct lane *lane;
	u64 head; /* the time of its oldest record */
};

struct merge {
	struct merge_slot *slots;
	unsigned int nr_lanes, max_lanes;
};

/* Takes every record that is no newer than @limit, which is below NEVER. */
void merge_pass(struct merge *merge, u64 limit);
