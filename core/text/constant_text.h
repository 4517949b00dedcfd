/* SPDX-License-Identifier: MIT */
/* Numbers and flags by name, such as O_WRONLY|O_CREAT. What has no name stays a number. */
#pragma once

#include "arch/constants.h"
#include "core/lib/buf.h"

/* An argument whose lowest @value_width bits are one of @values, and whose others are @flags. */
struct constant_type {
	u8 values, flags; /* each an enum constant_set */
	u8 value_width;
};

#define WHOLE_WIDTH 32

void text_constants(struct buf *line, const struct arch_abi *kernel, struct constant_type type,
		    u32 value);

/* For a number that is one of @set. */
static inline void text_constant(struct buf *line, const struct arch_abi *kernel,
				 enum constant_set set, u32 value)
{
	text_constants(line, kernel, (struct constant_type){ set, NO_CONSTANTS, WHOLE_WIDTH },
		       value);
}
