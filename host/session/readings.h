/* SPDX-License-Identifier: MIT */
/* The counter values in a sample's READ field. */
#pragma once

#include "core/record/record.h"

/* What the event's read_format leaves out is zero. */
struct reading {
	u64 value, enabled, running, id, lost;
};

/* Fills in that of group member @index. Returns false if the sample has no such member. */
bool sample_reading(const struct record *record, unsigned int index, struct reading *reading);
