/* SPDX-License-Identifier: MIT */
/*
 * Totals that never fall, from the kernel's counters, which may wrap at 32 bits, or start again
 * when a device comes back.
 */
#pragma once

#include "core/vitals/vitals.h"

#define TOTALS_MAX	    (256 + 8 * VITALS_DEVICES_MAX)
#define TOTALS_COUNTERS_MAX 7

struct counter_total {
	u32 key;
	u32 seen;     /* in which round */
	u64 activity; /* how much it has grown lately */
	u64 raw[TOTALS_COUNTERS_MAX], sums[TOTALS_COUNTERS_MAX];
};

struct counter_totals {
	u32 round; /* the caller counts the readings here, from 1 */
	u32 nr;
	struct counter_total entries[TOTALS_MAX];
};

/*
 * Replaces the @nr @counters of @row by their totals. The first one tells a new start from a wrap,
 * so it must grow by less than 2^31 between two readings; it may be a sum of several. When the
 * table is full, a row that is gone makes room; failing that the counters stay as they are.
 */
void totals_update(struct counter_totals *totals, const struct vitals_row *row, u64 *counters,
		   u32 nr);
/* The same for one sum over the CPUs, which jumps when one of them goes offline or comes back. */
u64 totals_update_sum(struct counter_totals *totals, const struct vitals_row *row, u64 sum,
		      u32 nr_cpus);
/* A vitals_rank_fn, with the totals as its context: rows that have been busy lately come first. */
u64 totals_rank(void *totals, const struct vitals_row *row);
