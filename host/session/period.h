/* SPDX-License-Identifier: MIT */
/* A period of times or of dates. Both ends belong to it, so it is empty if last < first. */
#pragma once

#include "core/lib/types.h"

struct period {
	u64 first, last;
};

#define ALL_TIME ((struct period){ 0, NEVER })

static inline bool period_holds(struct period period, u64 time)
{
	return period.first <= time && time <= period.last;
}

static inline bool period_is_empty(struct period period)
{
	return period.last < period.first;
}

static inline u64 period_length(struct period period)
{
	return period_is_empty(period) ? 0 : period.last - period.first;
}

static inline struct period period_overlap(struct period a, struct period b)
{
	return (struct period){ max(a.first, b.first), min(a.last, b.last) };
}

/* Takes @time in, unless that is 0. A period that has had none yet is all zeros. */
static inline void period_widen(struct period *period, u64 time)
{
	if (time)
		*period = (struct period){ min(period->first ?: NEVER, time),
					   max(period->last, time) };
}
