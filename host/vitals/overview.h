/* SPDX-License-Identifier: MIT */
/* The screenful that 'mote-host vitals' shows unless it is asked for something. */
#pragma once

#include "host/vitals/trend.h"

/* Each of these adds to @trends. */

/* The busiest, fullest or hottest of each kind of device, and the system as a whole. */
void overview_system(GPtrArray *trends, const struct vitals_series *all);
/* What has grown most for its size, within the life of one process or one recording. */
void overview_growth(GPtrArray *trends, const struct vitals_series *all);
/* The programs that took the most CPU time and memory. If there are few, all about them. */
void overview_processes(GPtrArray *trends, const struct vitals_series *all);
