/* SPDX-License-Identifier: MIT */
/* Seeded readings of the vitals. Each function advances @seed, which must not be 0. */
#pragma once

#include "core/vitals/vitals.h"

/* Anything that the struct can hold: rows come and go, and values move by any amount. */
void wild_vitals(u64 *seed, const struct vitals *before, struct vitals *next);
/*
 * The next minute of a busy device, or its first if @before is empty: 4 CPUs and 108 processes, of
 * which 12 run; one starts or ends every few minutes. Counters grow and gauges wander, noisily.
 */
void busy_vitals(u64 *seed, const struct vitals *before, struct vitals *next);
