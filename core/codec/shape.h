/* SPDX-License-Identifier: MIT */
/* A shape is a layout but for its event, as one number that is never 0. Both versions have it. */
#pragma once

#include "core/record/fields.h"

enum {
	SHAPE_PRESENT = 0,
	SHAPE_ID_ALL = 1,
	SHAPE_SAMPLE_TYPE = 2,
	SHAPE_READ_FORMAT = 27,
	SHAPE_USER_REGS = 32,
	SHAPE_INTR_REGS = 40,
	SHAPE_HW_INDEX = 48,
	SHAPE_COUNTERS = 49,
};

static inline u64 shape_of(const struct layout *layout)
{
	return BIT(SHAPE_PRESENT) | layout->sample_id_all << SHAPE_ID_ALL |
	       layout->sample_type << SHAPE_SAMPLE_TYPE |
	       (u64)layout->read_format << SHAPE_READ_FORMAT |
	       (u64)layout->nr_user_regs << SHAPE_USER_REGS |
	       (u64)layout->nr_intr_regs << SHAPE_INTR_REGS |
	       (u64)layout->branch_hw_index << SHAPE_HW_INDEX |
	       (u64)layout->branch_counters << SHAPE_COUNTERS;
}

/* Returns false if it has too many registers, and gives it none. */
static inline bool shape_to_layout(struct layout *layout, u64 shape, u16 event)
{
	u8 nr_user = shape >> SHAPE_USER_REGS, nr_intr = shape >> SHAPE_INTR_REGS;
	bool is_sound = nr_user <= 64 && nr_intr <= 64;

	*layout = (struct layout){
		.event = event,
		.sample_id_all = shape >> SHAPE_ID_ALL & 1,
		.sample_type = shape >> SHAPE_SAMPLE_TYPE & (PERF_SAMPLE_MAX - 1),
		.read_format = shape >> SHAPE_READ_FORMAT & (PERF_FORMAT_MAX - 1),
		.nr_user_regs = is_sound ? nr_user : 0,
		.nr_intr_regs = is_sound ? nr_intr : 0,
		.branch_hw_index = shape >> SHAPE_HW_INDEX & 1,
		.branch_counters = shape >> SHAPE_COUNTERS & 1,
	};
	return is_sound;
}
