// SPDX-License-Identifier: MIT
/* RAW payloads, field by field as their event's plan says. */
#include <string.h>

#include "core/codec/payload.h"

#define LOC_OFFSET_MASK 0xffff
#define LOC_SIZE_SHIFT	16

static void declare_plan(struct codec *c, struct plan_place *place, const struct layout *layout)
{
	struct traces *traces = c->model.traces;
	struct step *steps;
	u32 nr = 0, hash = 0;

	if (traces->nr_steps > NR_STEPS - STEPS_MAX) {
		memset(traces->plans, 0, sizeof(traces->plans));
		traces->nr_steps = 0;
	}
	*place = (struct plan_place){ layout->event + 1, traces->nr_steps };
	steps = &traces->steps[place->first];
	if (!decoding(&c->rc))
		plan_make(steps, layout->tracepoint);
	do {
		struct step *step = &steps[nr];
		struct hint hint = { CTX_PLAN, { hash } };
		u32 code = code_value(c, &hint, 0,
				      step->offset << 16 | step->size << 8 | step->role);

		*step = (struct step){ code >> 16, code >> 8, bounded(c, (u8)code, NR_ROLES - 1) };
		if (step->role >= ROLE_NUMBER)
			step->size = bounded(c, step->size, sizeof(u64));
		if (!bounded(c, ++nr, STEPS_MAX - 1) || !step->role)
			step->role = ROLE_END;
		place->size = max(place->size, step->offset + step->size);
		hash = code;
	} while (steps[nr - 1].role != ROLE_END);
	traces->nr_steps += nr;
}

static u64 code_pid(struct codec *c, struct payload *payload, u32 field, u64 pid)
{
	struct lane *lane = c->lane;
	u32 own = lane->task >> 32;

	if (code_flag(c, CASE(CTX_OWN_PID, field), pid == own)) {
		pid = own;
	} else if (code_flag(c, CASE(THEN(CTX_OWN_PID), field), pid == c->model.pid)) {
		pid = c->model.pid;
	} else {
		u32 key = mix(field, c->task);
		struct hint hint = { CTX_OTHER_PID, { mix(key, c->thread->kinds), key, field } };

		pid = code_value(c, &hint, c->model.pid, pid);
		c->model.pid = pid;
	}
	payload->pid = pid;
	payload->topic = mix(c->event, pid);
	return pid;
}

static u64 code_topic(struct codec *c, struct payload *payload, u32 field, u64 value)
{
	struct thread *thread = c->thread;
	struct hint hint = { CASE(CTX_TOPIC, field), { thread->kinds, thread->kind, 1 } };

	if (code_flag(c, THEN(THEN(THEN(hint.context))), value == thread->topic))
		value = thread->topic;
	else
		value = code_value(c, &hint, 0, value);
	thread->topic = value;
	payload->topic = mix64(c->event, value);
	return value;
}

/* The pid in it is the sample's own, which the XOR takes out. */
static u64 code_common(struct codec *c, u64 value)
{
	struct hint hint = { CTX_COMMON, { mix(c->event, c->thread->kind), c->event } };
	u64 pid = c->lane->task >> 32 << 32;

	return pid ^ code_value(c, &hint, 0, pid ^ value);
}

static u64 code_plain(struct codec *c, const struct payload *payload, u32 field, u64 value)
{
	u32 story = mix(mix(payload->topic, payload->digest), c->thread->digest);
	struct hint hint = { CASE(CTX_FIELD, field),
			     { story, mix(payload->topic, c->task), c->task } };

	return code_value(c, &hint, 0, value);
}

static u64 code_field(struct codec *c, struct payload *payload, const struct step *step, u64 value)
{
	u32 field = c->event + step->offset * HASH_FACTOR;
	u64 base = 0;

	switch (step->role) {
	case ROLE_COMMON:
		return code_common(c, value);
	case ROLE_TOPIC:
		return code_topic(c, payload, field, value);
	case ROLE_NEXT_PID:
		c->lane->tasks = value = code_pid(c, payload, field, value);
		return value;
	case ROLE_PID:
		return code_pid(c, payload, field, value);
	case ROLE_RUNTIME:
		base = payload->time - c->lane->accounted;
		c->lane->accounted = payload->time;
		return code_delta(c, CTX_RUNTIME, base, value);
	case ROLE_GAP:
		if (step->offset + step->size <= sizeof(c->lane->stale))
			base = load_bytes(c->lane->stale + step->offset, step->size);
		if (code_flag(c, CASE(CTX_GAP, field), value == base))
			return base;
		break;
	default:
		/* The other roles of a call mean nothing until its depth is known. */
		if (IS_ENABLED(CONFIG_FTRACE) && step->role >= ROLE_ENTRY_DEPTH &&
		    (step->role <= ROLE_EXIT_DEPTH || payload->call))
			return code_call_field(c, payload, step->role, value);
	}
	return code_plain(c, payload, field, value);
}

/* Codes the bytes from the tail up to @end. */
static void code_tail(struct codec *c, struct payload *payload, u32 key, u32 end)
{
	if (end <= payload->tail || end > payload->size)
		return;
	code_name(c, key, payload->at + payload->tail, end - payload->tail);
	payload->tail = end;
}

/* What the format does not reach is mostly padding, and that mostly zeros. */
static void code_rest(struct codec *c, struct payload *payload)
{
	u32 end = payload->size;

	if (payload->tail >= end)
		return;
	while (!decoding(&c->rc) && end > payload->tail && !payload->at[end - 1])
		end--;
	if (code_flag(c, CASE(THEN(CTX_GAP), c->event), end != payload->tail))
		code_tail(c, payload, payload->topic, payload->size);
	else if (decoding(&c->rc))
		memset(payload->at + payload->tail, 0, payload->size - payload->tail);
}

static void code_step(struct codec *c, struct payload *payload, const struct step *step)
{
	u8 *at = payload->at + step->offset;
	u64 value = 0;

	if (step->role < ROLE_NUMBER) {
		u32 key = step->role == ROLE_COMM ? payload->pid : payload->topic + step->offset;

		code_name(c, key, at, step->size);
		return;
	}
	value = load_bytes(at, step->size);
	value = code_field(c, payload, step, value);
	if (decoding(&c->rc))
		memcpy(at, &value, step->size);
	if (step->role != ROLE_COMMON && step->role != ROLE_GAP)
		payload->digest = mix64(payload->digest, value);

	if (step->role == ROLE_DATA_LOC || step->role == ROLE_REL_LOC) {
		u32 start = value & LOC_OFFSET_MASK;

		if (step->role == ROLE_REL_LOC)
			start += step->offset + step->size;
		code_tail(c, payload, c->event, start);
		code_tail(c, payload, payload->topic + c->task,
			  start + ((u32)value >> LOC_SIZE_SHIFT));
	}
}

static void code_steps(struct codec *c, struct record *record, struct payload *payload,
		       const struct step *step)
{
	for (; step->role != ROLE_END; step++) {
		if (step->role != ROLE_TIME) {
			code_step(c, payload, step);
			continue;
		}
		code_time(c, record,
			  payload->call ? payload->topic : mix(payload->topic, c->lane->topic));
		payload->time = c->model.time * c->time_unit;
		if (IS_ENABLED(CONFIG_FTRACE) && payload->call && step[-1].role == ROLE_CALLEE)
			payload->call->time = payload->time;
	}
}

void code_payload(struct codec *c, struct record *record)
{
	const struct layout *layout = record->layout;
	struct bytes *raw = &record->sample.raw;
	struct payload payload = { code_size(c, c->event, raw), raw->size, .topic = c->event };
	struct plan_place *place = &c->model.traces->plans[layout->event % NR_PLANS];
	struct thread *thread = c->thread;

	if (place->event != layout->event + 1u)
		declare_plan(c, place, layout);
	if (payload.size >= place->size) {
		payload.tail = place->size;
		code_steps(c, record, &payload, &c->model.traces->steps[place->first]);
	} else {
		code_time(c, record, c->event);
	}
	code_rest(c, &payload);

	memcpy(c->lane->stale, payload.at, min(payload.size, sizeof(c->lane->stale)));
	c->lane->topic = payload.topic;
	thread->digest = payload.digest;
	if (!payload.call) {
		c->next_kind[0] = mix(thread->kind, payload.topic);
		c->next_kind[1] = payload.topic;
	}
}
