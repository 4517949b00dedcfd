// SPDX-License-Identifier: MIT
/* RAW payloads, field by field as their event's plan says. */
#include "core/codec/raw_payload.h"

#include <string.h>

#include "core/codec/parts.h"

#define LOC_SIZE_SHIFT 16

static NOINLINE void declare_plan(struct codec *c, const struct tracepoint *format)
{
	struct event_state *state = c->event_state;
	struct traces *traces = c->model.traces;
	struct step *steps;
	u32 nr = 0, code = 0, covered = 0;

	if (traces->nr_steps > NR_STEPS - STEPS_MAX) {
		for (u32 i = 0; i <= c->event_mask; i++)
			c->event_states[i].has_plan = false;
		traces->nr_steps = 0;
	}
	state->has_plan = true;
	state->first_step = traces->nr_steps;
	state->planned = 0;
	steps = &traces->steps[state->first_step];
	if (!decoding(&c->rc))
		plan_make(steps, format);
	do {
		struct step *step = &steps[nr];

		code = code_keyed(c, CTX_PLAN, code, step_number(step));
		nr++;
		if (decoding(&c->rc) && !step_from_number(step, code, nr))
			c->rc.failed = true;
		state->planned = max(state->planned, step->offset + step->size);
		covered += step->size;
	} while (steps[nr - 1].role != ROLE_END);
	/* Steps that overlap would make more work than the payload's size pays for. */
	if (decoding(&c->rc) && covered != state->planned)
		c->rc.failed = true;
	traces->nr_steps += nr;
}

static HOT_INLINE u64 code_selector(struct codec *c, u64 value)
{
	struct thread *thread = c->thread;

	value = code_expected(c,
			      (struct hint){ CTX_SELECTOR, c->event + thread->topics,
					     c->event + thread->topic, thread->selector },
			      value);
	thread->selector = value;
	c->model.topic = mix64(c->event, value);
	c->topics = mix(thread->topic, c->model.topic);
	return value;
}

/* The pid in it is the sample's own, which the XOR takes out. */
static HOT_INLINE u64 code_common(struct codec *c, u64 value)
{
	u64 pid = (u64)c->tid << 32;

	return pid ^
	       code_expected(c, (struct hint){ CTX_COMMON, c->topics, c->event }, pid ^ value);
}

static u64 code_runtime(struct codec *c, u64 value)
{
	u64 last = c->cpu_state->accounted;

	c->cpu_state->accounted = c->model.time * c->time_unit;
	return code_number(c, NUM_RUNTIME, c->cpu_state->accounted - last, value);
}

static HOT_INLINE u64 code_plain(struct codec *c, const struct payload *payload, u32 offset,
				 u64 value)
{
	u32 field = mix(c->model.topic, offset);

	return code_expected(
		c,
		(struct hint){ CTX_FIELD + pick(mix(c->event, offset), NR_FIELD_CONTEXTS),
			       field + payload->digest, field },
		value);
}

/* Codes the bytes from the tail up to @end. */
static void code_tail(struct codec *c, struct payload *payload, u32 key, u32 end)
{
	if (end <= payload->tail || end > payload->size)
		return;
	code_name(c, key, payload->at + payload->tail, end - payload->tail);
	payload->tail = end;
}

/* A field that says where a string lies, and that string. */
static u64 code_location(struct codec *c, struct payload *payload, const struct step *step,
			 u64 value)
{
	u32 start;

	value = code_keyed(c, CTX_SIZE, mix(c->model.topic + payload->size, step->offset), value);
	start = step_string_start(step, value);
	code_tail(c, payload, c->event, start);
	code_tail(c, payload, c->model.topic + c->task, start + ((u32)value >> LOC_SIZE_SHIFT));
	return value;
}

static HOT_INLINE u64 code_field(struct codec *c, struct payload *payload, const struct step *step,
				 u64 value)
{
	switch (step->role) {
	case ROLE_COMMON:
		return code_common(c, value);
	case ROLE_SELECTOR:
		return code_selector(c, value);
	case ROLE_PID:
	case ROLE_NEXT_PID:
		payload->pid = value = code_pid(c, mix(c->event, step->offset), value);
		payload->digest = mix(payload->digest, value);
		if (step->role == ROLE_NEXT_PID)
			c->cpu_state->tasks = c->cpu_state->task = value;
		return value;
	case ROLE_RUNTIME:
		return code_runtime(c, value);
	case ROLE_DATA_LOC:
	case ROLE_REL_LOC:
		return code_location(c, payload, step, value);
	case ROLE_NUMBER:
		value = code_plain(c, payload, step->offset, value);
		payload->digest = mix64(payload->digest, value);
		return value;
	case ROLE_GAP:
		return code_keyed(c, CTX_COMMON, mix(c->topics, step->offset), value);
	default:
		return IS_ENABLED(CONFIG_FTRACE) ? code_call_field(c, payload, step->role, value) :
						   0;
	}
}

static HOT_INLINE void code_array(struct codec *c, const struct payload *payload,
				  const struct step *step)
{
	u8 *at = payload->at + step->offset;
	u8 *comm = c->model.traces->comms[pick(mix(0, payload->pid), NR_COMMS)];

	if (step->role != ROLE_COMM || step->size != COMM_SIZE) {
		code_name(c, c->model.topic + step->offset, at, step->size);
	} else if (!code_guess(c, !memcmp(at, comm, COMM_SIZE))) {
		code_name(c, payload->pid, at, COMM_SIZE);
		memcpy(comm, at, COMM_SIZE);
	} else if (decoding(&c->rc)) {
		memcpy(at, comm, COMM_SIZE);
	}
}

static HOT_INLINE void code_steps(struct codec *c, struct sample *sample, struct payload *payload,
				  const struct step *step)
{
	for (;; step++) {
		u8 *at = payload->at + step->offset;

		if (step->role >= ROLE_NUMBER) {
			u64 value = code_field(c, payload, step, load_le(at, step->size));

			if (decoding(&c->rc))
				store_le(at, value, step->size);
		} else if (step->role >= ROLE_NAME) {
			code_array(c, payload, step);
		} else if (step->role == ROLE_TIME) {
			code_time(c, sample, mix(c->model.topic, c->cpu_state->topic));
			if (IS_ENABLED(CONFIG_FTRACE) && payload->call && !payload->call->time)
				payload->call->time = c->model.time * c->time_unit;
		} else {
			return;
		}
	}
}

void code_payload(struct codec *c, struct record *record)
{
	struct bytes *raw = &record->sample.raw;
	struct event_state *state = c->event_state;
	struct payload payload = {};

	if (!code_guess(c, raw->size == state->size))
		state->size = bounded(
			c,
			code_value(c, &(struct hint){ CTX_SIZE, c->topics, c->event }, raw->size),
			RECORD_MAX);
	payload.size = state->size;
	payload.at = field_room(c, raw->at, payload.size);
	STORE(c, *raw, ((struct bytes){ payload.at, payload.size }));
	if (!state->has_plan)
		declare_plan(c, record->layout->tracepoint);
	if (payload.size >= state->planned) {
		payload.tail = state->planned;
		code_steps(c, &record->sample, &payload,
			   &c->model.traces->steps[state->first_step]);
	} else {
		code_time(c, &record->sample, c->event);
	}
	if (payload.tail < payload.size)
		code_tail(c, &payload, c->model.topic, payload.size);
}
