/* SPDX-License-Identifier: MIT */
/* For this folder alone: the way from one place in an image to its caller, worked out once. */
#pragma once

#include "arch/signals.h"
#include "host/symbols/image.h"
#include "host/unwind/walker.h"

struct step {
	u64 key;
	const struct frame *frame;
	/* A thread starts near here, so whatever fails further out is of no interest. */
	bool is_entry;

	/* At most one of these is set. */
	const struct arch_signal_frame *signal;
	const struct cfi_rules *rules;
	struct bytes exidx;
	bool is_stub; /* it has left the stack and the return address alone so far */
};

/* The lasting step for a walker whose ip is at @offset of @image. */
const struct step *step_at(struct image *image, u64 offset, const struct walker *walker);
/* Moves @walker to the caller. Returns false, with walker->failure set, if it cannot. */
bool step_take(const struct step *step, struct walker *walker);
