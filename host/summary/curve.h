/* SPDX-License-Identifier: MIT */
/* For detectors: one column of the vitals as a value for each reading, and stretches of those. */
#pragma once

#include "host/session/units.h"
#include "host/summary/evidence.h"

#define MINUTE_S 60.0
#define HOUR_S	 (60 * MINUTE_S)
#define DAY_S	 (24 * HOUR_S)

struct curve {
	const struct evidence *evidence;
	u32 first, last; /* the indexes of readings */
	double *values;	 /* from the first on; NAN where there is none */
};

/*
 * A gauge as it is, and a counter as its growth in a second. So that of a time, which is in ms, is
 * 1000 for all of one CPU. The subject must have that column.
 */
struct curve *curve_new(const struct evidence *evidence, const struct subject *subject, u32 column);
/* Takes over the values of trend_values(). */
struct curve *curve_of_values(const struct evidence *evidence, double *values);
void curve_free(struct curve *curve);

typedef struct curve curve_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(curve_t, curve_free)

static inline double curve_at(const struct curve *curve, u32 reading)
{
	return curve->values[reading - curve->first];
}

/* Readings in a row. Each stands for the time since the one before. */
struct stretch {
	u32 first, last;
	double seconds, mean;
	u32 number; /* from 1 */
};

/*
 * Finds the next stretch of at least @limit, after *@stretch or from the start if that is zeroed.
 * It has three readings or more, and goes on through a dip of two.
 */
bool curve_next_stretch(const struct curve *curve, double limit, struct stretch *stretch);
/* Over time, between two readings. */
double curve_mean(const struct curve *curve, u32 first, u32 last);
struct moment stretch_start(const struct evidence *evidence, const struct stretch *stretch);

/*
 * Whether something that went on for @seconds outlasts what a job that runs now and then would do.
 * docs/summary.md gives the rule. The first is for something new, that goes on to the curve's end.
 */
bool curve_outlasts_job(const struct curve *curve, double seconds);
bool stretch_outlasts_job(const struct curve *curve, const struct stretch *stretch);

/* 512, 1.5 MiB */
struct phrase as_amount(double value, enum vitals_unit unit);
/* 4.56 s, 2 h 05 min, 12.5 days */
struct phrase as_length(double seconds);
