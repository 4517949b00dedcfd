/* SPDX-License-Identifier: MIT */
/* The time that readings cover, cut into equal stretches, and what a trend did in each. */
#pragma once

#include "host/session/units.h"
#include "host/vitals/trend.h"

struct time_axis {
	const struct vitals_series *all;
	double *ends;  /* of each reading, in ms from the start */
	double length; /* in ms; above 0 */
	u32 nr_stretches;
};

/* There must be a reading. It makes at most @nr_stretches, and no more than there are spans. */
void axis_init(struct time_axis *axis, const struct vitals_series *all, u32 nr_stretches);
void axis_clear(struct time_axis *axis);
/* Where stretch @index begins: a date in UTC, or the uptime if there is none. */
struct phrase axis_label(const struct time_axis *axis, u32 index);

/* All are NAN where there was no value. The mean is over time. */
struct extent {
	double lowest, mean, highest;
	double sum, weight;
};

/* One for each stretch, and then one for the whole axis. The caller frees them. */
struct extent *axis_extents(const struct time_axis *axis, const struct trend *trend);
