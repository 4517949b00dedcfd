// SPDX-License-Identifier: MIT
/* A run of version 1, and what all its records have: a head and a time. */
#include <string.h>

#include "core/codec/shape.h"
#include "core/codec/v1/v1_model.h"

_Static_assert(sizeof(struct v1) <= V1_MEMORY, "V1_MEMORY is too small");

struct v1 *v1_init(void *memory)
{
	struct v1 *d = memset(memory, 0, offsetof(struct v1, layout));

	d->failed = true;
	return d;
}

void v1_start(struct v1 *d, bool restarts, struct bytes run)
{
	d->failed = !restarts && (d->failed || d->in_run);
	d->restarts = restarts;
	d->run = run;
	d->in_run = false;
}

void *v1_room(struct v1 *d, u32 size)
{
	/* There is RECORD_MAX more behind the room, for a field that overflows it. */
	size_t at = v1_bounded(d, d->room_used, RECORD_MAX);

	d->work += size;
	d->room_used = at + ALIGN_UP(size, sizeof(u64));
	return (u8 *)d->room + at;
}

u8 *v1_sized(struct v1 *d, u32 key, struct bytes *bytes)
{
	struct v1_hint hint = { V1_SIZE, { mix(key, d->state.name), key } };

	bytes->size = v1_bounded(d, v1_value(d, &hint, 0), RECORD_MAX);
	return (u8 *)(bytes->at = v1_room(d, bytes->size));
}

static u64 read_units(struct v1 *d, u32 context, u64 base, u64 *time)
{
	bool has_rest = d->time_unit > 1 && v1_flag(d, V1_TIME_REST);
	u32 rest = has_rest ? v1_number(d, THEN(V1_TIME_REST)) : 0;
	u64 units = v1_delta(d, context, base);

	*time = units * d->time_unit + rest;
	return d->cpu->time = d->state.time = units;
}

/* A logarithm, in eighths. */
static int pace_of(u64 gap)
{
	int length = bit_length(gap);

	if (length > 31)
		return UINT8_MAX;
	return 8 * length + (length > 3 ? (u32)gap >> (length - 4) & 7 : 0);
}

void v1_time(struct v1 *d, struct record *record, u32 context)
{
	u32 fields = record_field_bits(record);
	u64 base = fields & PERF_SAMPLE_CPU && d->cpu->time ? d->cpu->time : d->state.time;
	u8 *pace = &d->state.paces[pick(context * HASH_FACTOR, sizeof(d->state.paces))];
	u64 gap;

	if (!(fields & PERF_SAMPLE_TIME))
		return;
	gap = read_units(d, CASE(V1_TIME, *pace >> 2), base, &record->sample.time) - base;
	*pace = *pace ? *pace + max(-8, min(8, (pace_of(gap) - *pace) / 2)) : pace_of(gap);
}

void v1_periodic_time(struct v1 *d, struct record *record)
{
	u32 fields = record->layout->sample_type;
	u32 place = mix(d->event, fields & PERF_SAMPLE_CPU ? d->state.cpu : d->task);
	struct sample_timer *timer = &d->state.timers[pick(place, ARRAY_SIZE(d->state.timers))];
	u64 due = timer_due(timer);
	bool is_late = timer_is_late(timer, d->state.time);

	if (fields & PERF_SAMPLE_PERIOD) {
		if (v1_flag(d, CASE(V1_PERIOD, d->event)))
			timer->period = v1_delta(d, THEN(V1_PERIOD), timer->period);
		record->sample.period = timer->period;
	}
	if (fields & PERF_SAMPLE_TIME && !(fields & PERF_SAMPLE_RAW))
		timer_follow(timer, due,
			     read_units(d, CASE(V1_TIMER, is_late ? 3 : timer->misses),
					is_late ? d->state.time : due, &record->sample.time));
}

static void read_kind(struct v1 *d, struct record *record)
{
	struct v1_hint hint = { V1_KIND, { d->thread->kinds, d->thread->kind + 1 } };
	u64 kind, *entry = v1_known(d, &hint, &kind), shape;
	u16 event;

	if (entry) {
		kind = v1_number(d, THEN(V1_KIND)) << 32;
		kind |= v1_number(d, THEN(V1_KIND)) << 16;
		*entry = kind |= v1_number(d, THEN(V1_KIND));
	}
	event = kind >> 16;
	d->event = mix(kind >> 32, event);
	d->next_kind[0] = mix64(d->thread->kind, kind);
	d->next_kind[1] = mix64(0, kind);

	shape = v1_value(d, &(struct v1_hint){ V1_SHAPE, { event, 1 } }, 0);
	d->failed |= !shape_to_layout(&d->layout, shape, event - 1);
	record->type = kind >> 32;
	record->misc = kind;
	record->layout = shape ? &d->layout : NULL;
}

static void read_ids(struct v1 *d, struct sample *sample, u32 fields)
{
	u32 place = fields & PERF_SAMPLE_CPU ? d->state.cpu : d->task;
	struct v1_hint hint = { V1_ID, { mix(d->event, place), d->event } };
	const u32 bits[] = { PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID };
	u64 *ids[] = { &sample->identifier, &sample->id, &sample->stream_id };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		if (!(fields & bits[i]))
			continue;
		d->state.id = *ids[i] = v1_value(d, &hint, d->state.id);
		hint.keys[0] = mix64(hint.keys[0], *ids[i]);
	}
}

static void read_head(struct v1 *d, struct record *record)
{
	struct v1_state *state = &d->state;
	struct sample *sample = &record->sample;
	u64 cpu = v1_value(d, &(struct v1_hint){ V1_CPU, { state->cpus, state->cpu + 1 } }, 0);
	u64 task, *entry;
	u32 fields;

	state->cpus = state->cpus << 8 | (u8)cpu;
	state->cpu = cpu;
	d->cpu = &state->cpu_states[cpu % ARRAY_SIZE(state->cpu_states)];
	entry = v1_known(d, &(struct v1_hint){ V1_TASK, { d->cpu->tasks, mix64(1, d->cpu->task) } },
			 &task);
	if (entry) {
		u32 pid = v1_delta(d, THEN(V1_TASK), (u32)d->cpu->task);

		*entry = task = v1_delta(d, THEN(THEN(V1_TASK)), pid) << 32 | pid;
	}
	d->task = mix(0, task >> 32 ? task >> 32 : ~cpu);
	d->thread = &state->threads[pick(d->task, ARRAY_SIZE(state->threads))];
	d->cpu->tasks = mix64(d->task, d->cpu->task);
	d->cpu->task = task;

	read_kind(d, record);
	fields = record_field_bits(record);
	cpu = fields & PERF_SAMPLE_CPU ? cpu : 0;
	task = fields & PERF_SAMPLE_TID ? task : 0;
	*sample = (struct sample){
		.pid = task, .tid = task >> 32, .cpu = cpu, .cpu_reserved = cpu >> 32
	};
	read_ids(d, sample, fields);
}

static void restart(struct v1 *d)
{
	size_t unit;

	d->bits = CODEC_MODEL_BITS_MIN +
		  v1_bounded(d, v1_raw(d, 4), CODEC_MODEL_BITS_MAX - CODEC_MODEL_BITS_MIN);
	unit = (size_t)1 << d->bits;
	memset(&d->state, 0, sizeof(d->state));
	memset(d->values, 0, unit * sizeof(*d->values));
	memset(d->slots, 0, unit * sizeof(*d->slots));
	memset(d->trees, 0, 2 * unit * sizeof(*d->trees));
	memset(d->odds, 0, (2 * unit + 512) * sizeof(*d->odds));
	memset(d->text, 0, 2 * unit);
	memset(d->matches, 0, unit / 4 * sizeof(*d->matches));
	d->time_unit = v1_number(d, V1_TIME_REST);
}

int v1_next(struct v1 *d, struct record *record)
{
	if (d->failed)
		return -EBADMSG;
	if (!d->in_run) {
		v1_range_start(d);
		d->work = 0;
		if (d->restarts)
			restart(d);
	}
	d->in_run = v1_bit(d, &d->state.more);
	if (!d->in_run) {
		d->failed |= d->nr_bytes + 1 != d->run.size;
		return d->failed ? -EBADMSG : 0;
	}

	d->room_used = 0;
	read_head(d, record);
	if (record_is_sample(record)) {
		v1_sample(d, record);
	} else {
		v1_time(d, record, d->next_kind[0]);
		v1_body(d, record);
	}
	d->thread->kinds = d->next_kind[0];
	d->thread->kind = d->next_kind[1];
	for (d->work += WORK_PER_RECORD; d->work / WORK_PER_BYTE > d->nr_bytes;)
		v1_raw(d, 8);
	return d->failed ? -EBADMSG : 1;
}
