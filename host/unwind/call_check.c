// SPDX-License-Identifier: MIT
#include "host/unwind/call_check.h"

bool has_bounds(const struct frame *frame)
{
	frame = frame_outermost(frame);
	return frame->named || frame->has_start;
}

bool is_same_function(const struct frame *a, const struct frame *b)
{
	return has_bounds(a) && frame_outermost(a)->plain == frame_outermost(b)->plain;
}

static enum link link_of_target(const struct frame *callee, u64 ip, u64 return_address,
				const struct frame *called, u64 target)
{
	if (is_same_function(called, callee))
		return LINK_EXACT;
	if (is_in_plt(called))
		return LINK_ANY;
	if (has_bounds(called) || called->object->kind == OBJECT_NONE)
		return LINK_OTHER;
	/* A stub may have no name. */
	if (has_bounds(callee) || called->object != callee->object)
		return LINK_ANY;
	/* A function lies above its start, and seldom holds a call to itself. */
	return target <= ip && (return_address < target || return_address > ip) ? LINK_ANY :
										  LINK_OTHER;
}

enum link link_of(const struct walker *callee, const struct walker *caller)
{
	const struct step *step = step_at(caller);
	u64 address = walker_ip(caller), target;

	if (!step)
		return LINK_NONE;
	/* The kernel and Go's runtime make up these return addresses. */
	if (step->signal || step->role == ROLE_ROOT || caller->interrupted)
		return LINK_ANY;
	switch (step->call) {
	case CALL_UNSEEN:
		return LINK_UNSEEN;
	case CALL_INDIRECT:
		return LINK_ANY;
	case CALL_DIRECT:
		/* 32-bit x86 code calls its next instruction to learn where it is. */
		if (!step->call_distance && caller->abi->lr == ARCH_NONE)
			return LINK_NONE;
		target = walker_word(caller, address + step->call_distance) & caller->code_mask;
		return link_of_target(step_at(callee)->frame, walker_ip(callee), address,
				      space_frame(caller->space, target), target);
	default:
		return LINK_NONE;
	}
}

enum link link_by_lr(const struct walker *callee, const struct walker *caller)
{
	enum link link = link_of(callee, caller);
	const struct frame *own, *calling;

	if (link == LINK_NONE)
		return link;
	own = step_at(callee)->frame;
	calling = step_at(caller)->frame;
	if (is_same_function(own, calling))
		return LINK_NONE;
	/* A map file is enough to tell that it is not stale. */
	return link == LINK_UNSEEN && has_bounds(own) && has_bounds(calling) ? LINK_ANY : link;
}
