/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: a recording's detail and its logbook as one stream, about in time order.
 * What the logbook says again of a time that the detail covers is marked as a repeat. Where the
 * detail breaks off or resumes there is a NOTE_LOSS with LOSS_TIER_CHANGE. The same recording
 * always gives the same stream.
 */
#pragma once

#include "host/input/input.h"
#include "host/session/period.h"
#include "host/session/time_order.h"

enum tier {
	TIER_DETAIL,	/* that is not pinned */
	TIER_INCIDENTS, /* the detail that is */
	TIER_LOGBOOK,
	NR_TIERS
};

static inline enum tier tier_of_block(u8 flags)
{
	if (block_tier(flags) == BLOCK_LOGBOOK)
		return TIER_LOGBOOK;
	return block_tier(flags) == BLOCK_PINNED ? TIER_INCIDENTS : TIER_DETAIL;
}

/* Of what time each tier has records. */
struct reach {
	GArray *detail; /* of struct period: its unbroken stretches, pinned or not, oldest first */
	struct period tiers[NR_TIERS]; /* zeros for one that is empty */
	u64 durations[NR_TIERS];       /* without the breaks */
};

struct tier_merge {
	const struct input_recording *recording;
	const char *label;   /* under which progress is shown */
	bool as_stored;	     /* all of the detail, then all of the logbook, and nothing made up */
	struct reach *reach; /* optional; it is filled in */
	/* Gets all of a place but its offset. Anything but 0 stops the merge, and is passed on. */
	order_fn *take;
	void *context;
};

int tier_merge_run(const struct tier_merge *setup);

/* Whether @record is a NOTE_LOSS of that @cause. */
bool is_loss_of(const struct record *record, u64 cause);
/* Whether @record is the first of a segment. */
bool starts_segment(const struct record *record);
