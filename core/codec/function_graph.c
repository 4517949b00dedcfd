// SPDX-License-Identifier: MIT
/*
 * The function graph. Each task has a shadow of its stack, so an entry is predicted by its caller
 * and the calls that this has made so far, and an exit repeats its entry.
 */
#include "core/codec/raw_payload.h"

static struct call *call_at(struct codec *c, u32 depth)
{
	return &c->model.traces->calls[(pick(c->task, NR_CALLS) + depth) % NR_CALLS];
}

static u64 code_depth(struct codec *c, struct payload *payload, bool is_exit, u64 depth)
{
	struct thread *thread = c->thread;

	depth = code_steady(c, NUM_RARE, (u32)(thread->depth - is_exit), depth);
	thread->depth = depth + !is_exit;
	payload->call = call_at(c, depth);
	return depth;
}

static u64 code_callee(struct codec *c, struct call *call, u64 function)
{
	struct call *caller = call_at(c, c->thread->depth - 2);
	struct hint hint = { CTX_CALLEE, caller->path, caller->place, caller->function };

	call->function = code_guessed(c, &hint, function);
	call->time = 0;
	c->model.topic = call->place = mix64(0, call->function);
	c->topics = call->path = mix(caller->place, call->place);
	return call->function;
}

static u64 code_returner(struct codec *c, struct call *call, u64 function)
{
	struct call *caller = call_at(c, c->thread->depth - 1);

	if (!code_guess(c, function == call->function)) {
		call->function = code_address(c, true, function);
		call->time = 0;
	}
	c->model.topic = caller->place = mix64(mix64(0, caller->function), call->function);
	c->topics = caller->path = mix(caller->path, call->place);
	return call->function;
}

/* The tracer reads a clock of its own for durations, just before the buffer's. */
static u64 code_stamp(struct codec *c, bool is_entry, u64 time, u64 stamp)
{
	u64 *lead = &c->cpu_state->leads[is_entry];

	stamp = code_number(c, NUM_RETTIME + is_entry, time + *lead, stamp);
	lead_follow(lead, stamp - time);
	return stamp;
}

u64 code_call_field(struct codec *c, struct payload *payload, enum role role, u64 value)
{
	struct call *call = payload->call;

	if (role <= ROLE_EXIT_DEPTH)
		return code_depth(c, payload, role == ROLE_EXIT_DEPTH, value);
	/* The other roles mean nothing until the depth is known. */
	if (!call)
		return code_number(c, NUM_RARE, 0, value);
	if (role == ROLE_CALLEE)
		return code_callee(c, call, value);
	if (role == ROLE_RETURNER)
		return code_returner(c, call, value);
	if (role == ROLE_CALLTIME)
		return code_stamp(c, true, call->time, value);
	return code_stamp(c, false, c->model.time * c->time_unit, value);
}
