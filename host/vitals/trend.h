/* SPDX-License-Identifier: MIT */
/*
 * A trend: one column of all the subjects of one name, as people read it. A program keeps its
 * trend through restarts and reboots. Counters are added up and become rates; of gauges, the worst
 * counts. Without a name in the selector, all CPUs make one trend.
 */
#pragma once

#include "host/vitals/series.h"

struct trend {
	char *label; /* the selector that picks it */
	u8 table, column;
	GPtrArray *subjects;
};

/*
 * Of struct trend, in the order in which the subjects appeared. Free it with g_ptr_array_unref().
 */
GPtrArray *trends_new(void);
/* Adds those that @selector picks. */
void trends_add(GPtrArray *trends, const struct vitals_series *all,
		const struct vitals_selector *selector);

/* TABLE[NAME].COLUMN. The caller frees it. */
char *series_label(const struct subject *subject, u32 column, bool with_name);
bool selector_picks(const struct vitals_selector *selector, const struct subject *subject,
		    u32 column);

/*
 * A value for each reading, or NAN; the caller frees them. That of a counter is its growth in a
 * second, and that of a time its percentage: of the CPUs' time in their own table, else of one CPU.
 */
double *trend_values(const struct trend *trend, const struct vitals_series *all);
/* Adds one of those as text. */
void trend_format(const struct trend *trend, struct buf *text, double value);

static inline const struct vitals_column *trend_column(const struct trend *trend)
{
	return vitals_column(trend->table, trend->column);
}
