/* SPDX-License-Identifier: MIT */
/* Trends as text on standard output. There must be at least one reading. */
#pragma once

#include "host/vitals/trend.h"

struct section {
	const char *title;
	GPtrArray *trends; /* a section without any is left out */
};

/* A line for each trend, under one axis of time. */
void print_sparklines(const struct vitals_series *all, const struct section *sections, size_t nr);
/* One trend, with a line for each stretch of time. */
void print_trend(const struct vitals_series *all, const struct trend *trend);
