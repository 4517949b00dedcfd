/* SPDX-License-Identifier: MIT */
/* For this folder alone: the way from one place in an image to its caller, worked out once. */
#pragma once

#include "arch/signals.h"
#include "host/symbols/image.h"
#include "host/unwind/walker.h"

/* What a function is to the stack, as far as its name tells. */
enum role {
	ROLE_PLAIN,
	ROLE_ENTRY, /* a thread starts near here, so whatever fails further out is of no interest */
	ROLE_ROOT,  /* it has no caller, whatever its tables say */
	ROLE_SWITCH, /* it calls on another stack than its own */
};

/* What stands before a return address. */
enum call {
	CALL_UNSEEN, /* the host lacks the code */
	CALL_NONE,
	CALL_INDIRECT,
	CALL_DIRECT,
};

struct step {
	u64 key;
	const struct frame *frame;
	enum role role;
	enum call call;
	s64 call_distance; /* of a direct call's target, from the return address */

	/* At most one of these is set. */
	const struct arch_signal_frame *signal;
	const struct cfi_rules *rules;
	struct bytes exidx;
	bool is_stub; /* it has left the stack and the return address alone so far */
};

enum role role_of(const struct frame *frame);
/* Whether @frame is in a stub of the dynamic linker. */
bool is_in_plt(const struct frame *frame);

/* The lasting step at @walker's ip, or NULL if that is in no mapping. */
const struct step *step_at(const struct walker *walker);
/* Moves @walker to the caller. Returns false, with walker->failure set, if it cannot. */
bool step_take(const struct step *step, struct walker *walker);

/* Whether the way to the caller is known without a guess. */
static inline bool step_is_known(const struct step *step)
{
	return step->signal || step->rules || step->exidx.size || step->is_stub ||
	       step->role >= ROLE_ROOT;
}

/* The frame of the function into which @frame was inlined, or else itself. */
static inline const struct frame *frame_outermost(const struct frame *frame)
{
	while (frame->inlined_into)
		frame = frame->inlined_into;
	return frame;
}
