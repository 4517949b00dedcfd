// SPDX-License-Identifier: MIT
/* Version 1's RAW payloads, field by field as their event's plan says. */
#include <string.h>

#include "core/codec/v1/v1_model.h"

struct payload {
	u8 *at;
	u32 size, tail;
	u64 time;
	u32 selector, pid, digest;
	struct v1_call *call;
};

static void read_plan(struct v1 *d, struct v1_plan *plan, u16 event)
{
	struct v1_state *state = &d->state;
	u32 nr = 0, code = 0;
	struct step *step;

	if (state->nr_steps > ARRAY_SIZE(state->steps) - STEPS_MAX) {
		memset(state->plans, 0, sizeof(state->plans));
		state->nr_steps = 0;
	}
	*plan = (struct v1_plan){ event + 1, state->nr_steps };
	do {
		step = &state->steps[state->nr_steps++];
		code = v1_keyed(d, V1_PLAN, code);
		d->failed |= !step_from_number(step, code, ++nr);
		plan->size = max(plan->size, step->offset + step->size);
	} while (step->role != ROLE_END);
}

static u64 read_pid(struct v1 *d, struct payload *payload, u32 field)
{
	u32 key = mix(field, d->task);
	struct v1_hint hint = { V1_OTHER_PID, { mix(key, d->thread->kinds), key, field } };
	u64 pid;

	if (v1_flag(d, CASE(V1_OWN_PID, field)))
		pid = d->cpu->task >> 32;
	else if (v1_flag(d, CASE(THEN(V1_OWN_PID), field)))
		pid = d->state.pid;
	else
		d->state.pid = pid = v1_value(d, &hint, d->state.pid);
	payload->pid = pid;
	payload->selector = mix(d->event, pid);
	return pid;
}

static u64 read_selector(struct v1 *d, struct payload *payload, u32 field)
{
	struct v1_thread *thread = d->thread;
	struct v1_hint hint = { CASE(V1_SELECTOR, field), { thread->kinds, thread->kind, 1 } };

	if (!v1_flag(d, THEN(THEN(THEN(hint.context)))))
		thread->selector = v1_value(d, &hint, 0);
	payload->selector = mix64(d->event, thread->selector);
	return thread->selector;
}

static struct v1_call *call_at(struct v1 *d, u32 depth)
{
	const u32 nr = ARRAY_SIZE(d->state.calls);

	return &d->state.calls[(pick(d->task, nr) + depth) % nr];
}

static u64 read_depth(struct v1 *d, struct payload *payload, bool is_exit)
{
	u64 depth = d->thread->depth - is_exit;

	if (v1_flag(d, CASE(V1_DEPTH, is_exit)))
		depth = v1_delta(d, THEN(V1_DEPTH), depth);
	d->thread->depth = depth + !is_exit;
	payload->call = call_at(d, depth);
	return depth;
}

static u64 read_callee(struct v1 *d, struct payload *payload)
{
	struct v1_call *call = payload->call, *caller = call_at(d, d->thread->depth - 2);
	struct v1_hint hint = { V1_CALLEE,
				{ caller->path, caller->place, mix64(1, caller->function) } };

	call->function = v1_address(d, &hint, caller->function);
	payload->selector = d->next_kind[1] = call->place = mix64(0, call->function);
	d->next_kind[0] = call->path = mix(caller->place, call->place);
	return call->function;
}

static u64 read_returner(struct v1 *d, struct payload *payload)
{
	struct v1_call *call = payload->call, *caller = call_at(d, d->thread->depth - 1);

	if (v1_flag(d, V1_RETURNER)) {
		call->function = v1_address(d, &(struct v1_hint){ V1_CALLEE, { call->place } },
					    call->function);
		call->time = 0;
	}
	payload->selector = call->place + 1;
	d->next_kind[1] = caller->place = mix64(mix64(0, caller->function), call->function);
	d->next_kind[0] = caller->path = mix(caller->path, call->place);
	return call->function;
}

static u64 read_stamp(struct v1 *d, u32 which, u64 time)
{
	u64 *lead = &d->cpu->leads[which], stamp = v1_delta(d, CASE(V1_STAMP, which), time + *lead);

	lead_follow(lead, stamp - time);
	return stamp;
}

static u64 read_call_field(struct v1 *d, struct payload *payload, enum role role)
{
	if (role <= ROLE_EXIT_DEPTH)
		return read_depth(d, payload, role == ROLE_EXIT_DEPTH);
	if (role <= ROLE_RETURNER)
		return role == ROLE_CALLEE ? read_callee(d, payload) : read_returner(d, payload);
	if (role == ROLE_RETTIME)
		return read_stamp(d, 0, payload->time);
	if (payload->call->time)
		return read_stamp(d, 1, payload->call->time);
	return v1_delta(d, THEN(V1_STAMP), payload->time + d->cpu->leads[0]);
}

static u64 read_field(struct v1 *d, struct payload *payload, const struct step *step)
{
	u32 field = d->event + step->offset * HASH_FACTOR;
	u32 story = mix(mix(payload->selector, payload->digest), d->thread->digest);
	struct v1_hint plain = { CASE(V1_FIELD, field),
				 { story, mix(payload->selector, d->task), d->task } };
	struct v1_hint common = { V1_COMMON, { mix(d->event, d->thread->kind), d->event } };
	u64 base = 0;

	switch (step->role) {
	case ROLE_COMMON:
		return d->cpu->task >> 32 << 32 ^ v1_value(d, &common, 0);
	case ROLE_SELECTOR:
		return read_selector(d, payload, field);
	case ROLE_NEXT_PID:
		d->cpu->tasks = base = read_pid(d, payload, field);
		return base;
	case ROLE_PID:
		return read_pid(d, payload, field);
	case ROLE_RUNTIME:
		base = payload->time - d->cpu->accounted;
		d->cpu->accounted = payload->time;
		return v1_delta(d, V1_RUNTIME, base);
	case ROLE_GAP:
		if (step->offset + step->size <= sizeof(d->cpu->stale))
			base = load_le(d->cpu->stale + step->offset, step->size);
		return v1_flag(d, CASE(V1_GAP, field)) ? base : v1_value(d, &plain, 0);
	default:
		if (step->role >= ROLE_ENTRY_DEPTH &&
		    (step->role <= ROLE_EXIT_DEPTH || payload->call))
			return read_call_field(d, payload, step->role);
		return v1_value(d, &plain, 0);
	}
}

static void read_tail(struct v1 *d, struct payload *payload, u32 key, u32 end)
{
	if (end > payload->tail && end <= payload->size) {
		v1_name(d, key, payload->at + payload->tail, end - payload->tail);
		payload->tail = end;
	}
}

static void read_step(struct v1 *d, struct record *record, struct payload *payload,
		      const struct step *step)
{
	u8 *at = payload->at + step->offset;
	u64 value;

	if (step->role == ROLE_TIME) {
		v1_time(d, record,
			payload->call ? payload->selector :
					mix(payload->selector, d->cpu->selector));
		payload->time = d->state.time * d->time_unit;
		if (payload->call && step[-1].role == ROLE_CALLEE)
			payload->call->time = payload->time;
		return;
	}
	if (step->role < ROLE_NUMBER) {
		v1_name(d,
			step->role == ROLE_COMM ? payload->pid : payload->selector + step->offset,
			at, step->size);
		return;
	}
	value = read_field(d, payload, step);
	store_le(at, value, step->size);
	if (step->role != ROLE_COMMON && step->role != ROLE_GAP)
		payload->digest = mix64(payload->digest, value);
	if (step->role == ROLE_DATA_LOC || step->role == ROLE_REL_LOC) {
		u32 start = step_string_start(step, value);

		read_tail(d, payload, d->event, start);
		read_tail(d, payload, payload->selector + d->task, start + ((u32)value >> 16));
	}
}

void v1_payload(struct v1 *d, struct record *record)
{
	u16 event = record->layout->event;
	struct v1_plan *plan = &d->state.plans[event % ARRAY_SIZE(d->state.plans)];
	struct payload payload = { v1_sized(d, d->event, &record->sample.raw),
				   .selector = d->event };

	payload.size = record->sample.raw.size;
	if (plan->event != event + 1u)
		read_plan(d, plan, event);
	if (payload.size >= plan->size) {
		payload.tail = plan->size;
		for (const struct step *step = &d->state.steps[plan->first]; step->role != ROLE_END;
		     step++)
			read_step(d, record, &payload, step);
	} else {
		v1_time(d, record, d->event);
	}
	if (payload.tail < payload.size && v1_flag(d, CASE(THEN(V1_GAP), d->event)))
		read_tail(d, &payload, payload.selector, payload.size);
	memset(payload.at + payload.tail, 0, payload.size - payload.tail);

	memcpy(d->cpu->stale, payload.at, min(payload.size, sizeof(d->cpu->stale)));
	d->cpu->selector = payload.selector;
	d->thread->digest = payload.digest;
	if (!payload.call) {
		d->next_kind[0] = mix(d->thread->kind, payload.selector);
		d->next_kind[1] = payload.selector;
	}
}
