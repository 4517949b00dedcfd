/* SPDX-License-Identifier: MIT */
/*
 * Tells a leak from a cache, a sawtooth and a job. A period is cut into ten parts, and only the
 * lowest value of each counts. These floors must keep rising up to the curve's end, and go above
 * all earlier ones.
 */
#pragma once

#include "host/summary/curve.h"
#include "host/summary/findings.h"

struct rise {
	u32 first, last; /* the readings at which it began, and was last seen */
	double seconds;
	double from, to;
	double rate; /* of the floor, in a second */
};

/* A rise counts from @least on, if it is also this @share of where it began, or is @enough. */
struct rise_size {
	double least, share, enough;
};

/* Finds the longest such period that ends with the curve. */
bool curve_find_rise(const struct curve *curve, struct rise_size size, struct rise *rise);
/* Ends the curve where it last got to @ceiling, if it has stayed there. */
void curve_cut_at_ceiling(struct curve *curve, double ceiling);

/* A finding that lacks only its task and weight. Its text is "WHAT grew from ... to ...". */
struct finding rise_as_finding(struct findings *findings, const struct rise *rise,
			       const struct subject *subject, u32 column, const char *what);
