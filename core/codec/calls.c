// SPDX-License-Identifier: MIT
/*
 * The function graph. Each task has a shadow of its stack, so an entry is predicted by its caller
 * and the calls that this has made so far, and an exit repeats its entry.
 */
#include "core/codec/payload.h"

#define LEAD_JUMP_BITS 20

static struct call *call_at(struct codec *c, u32 depth)
{
	return &c->model.traces->calls[(pick(c->task, NR_CALLS) + depth) % NR_CALLS];
}

static u64 code_depth(struct codec *c, struct payload *payload, bool is_exit, u64 value)
{
	struct thread *thread = c->thread;
	u64 depth = thread->depth - is_exit;

	if (code_flag(c, CASE(CTX_DEPTH, is_exit), value != depth))
		depth = code_delta(c, THEN(CTX_DEPTH), depth, value);
	thread->depth = depth + !is_exit;
	payload->call = call_at(c, depth);
	return depth;
}

static u64 code_callee(struct codec *c, struct payload *payload, u64 function)
{
	struct call *call = payload->call, *caller = call_at(c, c->thread->depth - 2);
	struct hint hint = { CTX_CALLEE,
			     { caller->path, caller->place, mix64(1, caller->function) } };

	function = code_address(c, &hint, caller->function, function);
	call->function = function;
	call->place = mix64(0, function);
	call->path = mix(caller->place, call->place);
	payload->topic = call->place;
	c->next_kind[0] = call->path;
	c->next_kind[1] = call->place;
	return function;
}

static u64 code_returner(struct codec *c, struct payload *payload, u64 function)
{
	struct call *call = payload->call, *caller = call_at(c, c->thread->depth - 1);

	if (code_flag(c, CTX_RETURNER, function != call->function)) {
		struct hint hint = { CTX_CALLEE, { call->place } };

		call->function = code_address(c, &hint, call->function, function);
		call->time = 0;
	}
	/* What it did last says most about how long it took to return. */
	payload->topic = call->place + 1;
	caller->place = mix64(mix64(0, caller->function), call->function);
	caller->path = mix(caller->path, call->place);
	c->next_kind[0] = caller->path;
	c->next_kind[1] = caller->place;
	return call->function;
}

/* The tracer reads a clock of its own for durations, just before the buffer's. */
static u64 code_stamp(struct codec *c, u32 which, u64 time, u64 stamp)
{
	u64 *lead = &c->lane->leads[which];
	unsigned int length;
	s64 error;

	stamp = code_delta(c, CASE(CTX_STAMP, which), time + *lead, stamp);
	error = (s64)(stamp - time - *lead);
	length = bit_length(error < 0 ? ~error : error);
	/* The lead creeps by about the error's root, so that an interrupt hardly moves it. */
	if (length > LEAD_JUMP_BITS)
		*lead += error;
	else
		*lead += (error > 0 ? 1 : -1) * (s64)(1 + (1 << length / 2) / 2);
	return stamp;
}

u64 code_call_field(struct codec *c, struct payload *payload, enum role role, u64 value)
{
	switch (role) {
	case ROLE_ENTRY_DEPTH:
	case ROLE_EXIT_DEPTH:
		return code_depth(c, payload, role == ROLE_EXIT_DEPTH, value);
	case ROLE_CALLEE:
		return code_callee(c, payload, value);
	case ROLE_RETURNER:
		return code_returner(c, payload, value);
	case ROLE_RETTIME:
		return code_stamp(c, 0, payload->time, value);
	default:
		if (payload->call->time)
			return code_stamp(c, 1, payload->call->time, value);
		return code_delta(c, THEN(CTX_STAMP), payload->time + c->lane->leads[0], value);
	}
}
