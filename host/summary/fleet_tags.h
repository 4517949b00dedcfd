/* SPDX-License-Identifier: MIT */
/*
 * Counts of devices by tag, for a fleet and for each of its findings. A key that tells devices
 * apart is a name and is not counted, so memory does not grow with their number.
 */
#pragma once

#include <jansson.h>

/* A key with more values than this is taken for a name. */
#define TAG_VALUES_MAX 256

/* Counts a device's @summary. It comes before that device's findings. */
void fleet_count_device(json_t *fleet, const json_t *summary);
/* Counts a device's @finding in its @group, which may be the same object. */
void fleet_count_finding(const json_t *fleet, json_t *group, const json_t *finding);
/* Once all are counted, and the fleet has its "findings": tells names from counts. */
void fleet_settle_tags(json_t *fleet);
