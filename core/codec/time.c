// SPDX-License-Identifier: MIT
/*
 * Times, in units of time_unit. A profile's samples come at a steady rate, so each is coded as its
 * error against when it was due. All other records are coded as the time since the one before.
 */
#include "core/codec/model.h"
#include "core/record/fields.h"

#define FRACTION_BITS 4
#define INTERVAL_MAX  (UINT32_MAX >> (FRACTION_BITS + 1))
#define MISSES_MAX    2

/* Returns the time in units. */
static u64 code_units(struct codec *c, u32 context, u64 base, u64 *time)
{
	u64 units = *time;
	u32 rest = 0;

	if (c->time_unit > 1) {
		units = *time / c->time_unit;
		rest = *time - units * c->time_unit;
		if (code_flag(c, CTX_TIME_REST, rest))
			rest = code_number(c, THEN(CTX_TIME_REST), rest);
		else
			rest = 0;
	}
	units = code_delta(c, context, base, units);
	STORE(c, *time, units * c->time_unit + rest);
	c->lane->time = c->model.time = units;
	return units;
}

/* A logarithm, in eighths. */
static int pace_of(u64 gap)
{
	int length = bit_length(gap);

	if (length > 31)
		return UINT8_MAX;
	return 8 * length + (length > 3 ? (u32)gap >> (length - 4) & 7 : 0);
}

void code_time(struct codec *c, struct record *record, u32 context)
{
	u32 fields = record_field_bits(record);
	u64 base = fields & PERF_SAMPLE_CPU && c->lane->time ? c->lane->time : c->model.time;
	u8 *pace = &c->model.paces[pick(context * HASH_FACTOR, NR_PACES)];
	u64 gap;

	if (!(fields & PERF_SAMPLE_TIME))
		return;
	gap = code_units(c, CASE(CTX_TIME, *pace >> 2), base, &record->sample.time) - base;
	*pace = *pace ? *pace + max(-8, min(8, (pace_of(gap) - *pace) / 2)) : pace_of(gap);
}

/* A timer's interrupt comes late by a varying amount, but the timer keeps its own phase. */
static void follow(struct beat *beat, u64 due, u64 time)
{
	s64 error = (s64)(time - due);
	s32 reach = beat->interval >> (FRACTION_BITS + 3);

	if (error >= -reach && error <= reach) {
		beat->time = due + (error >> (beat->misses ? 0 : 1));
		beat->interval += (s32)error;
		beat->misses = 0;
		return;
	}
	if (beat->misses == MISSES_MAX || !beat->interval)
		beat->interval = time - beat->time < INTERVAL_MAX ?
					 (time - beat->time) << FRACTION_BITS :
					 0;
	beat->misses += beat->misses < MISSES_MAX;
	beat->time = time;
}

void code_beat(struct codec *c, struct record *record)
{
	struct sample *sample = &record->sample;
	u32 fields = record->layout->sample_type;
	u32 place = fields & PERF_SAMPLE_CPU ? c->model.cpu : c->task;
	struct beat *beat = &c->model.beats[pick(mix(c->event, place), NR_BEATS)];

	if (fields & PERF_SAMPLE_PERIOD) {
		u64 period = beat->period;

		if (code_flag(c, CASE(CTX_PERIOD, c->event), sample->period != period))
			period = code_delta(c, THEN(CTX_PERIOD), period, sample->period);
		STORE(c, sample->period, beat->period = period);
	}
	if (fields & PERF_SAMPLE_TIME && !(fields & PERF_SAMPLE_RAW)) {
		u64 due = beat->time + ((beat->interval + BIT(FRACTION_BITS - 1)) >> FRACTION_BITS);

		/* It is overdue: its task slept, or this beat is new. */
		bool late = due + (beat->interval >> (FRACTION_BITS + 3)) < c->model.time;

		follow(beat, due,
		       code_units(c, CASE(CTX_BEAT, late ? 3 : beat->misses),
				  late ? c->model.time : due, &sample->time));
	}
}
