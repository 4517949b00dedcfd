// SPDX-License-Identifier: MIT
/*
 * Times, in units of time_unit. A profile's samples come at a steady rate, so each is coded as its
 * error against when it was due. All other records are coded as the time since the one before.
 */
#include "core/codec/parts.h"
#include "core/codec/symbols.h"

#define TIMER_LATE (TIMER_MISSES_MAX + 1)
#define GAP_MAX	   (1u << 30)

static NOINLINE u64 code_coarse(struct codec *c, enum number_context context, u64 base, u64 *time)
{
	u64 units = *time / c->time_unit;
	u64 rest = code_steady(c, NUM_RARE, 0, *time - units * c->time_unit);

	units = code_number(c, context, base, units);
	STORE(c, *time, units * c->time_unit + rest);
	return units;
}

/* Returns the time in units. */
static HOT_INLINE u64 code_units(struct codec *c, enum number_context context, u64 base, u64 *time)
{
	u64 units;

	if (c->time_unit > 1) {
		units = code_coarse(c, context, base, time);
	} else {
		units = code_number(c, context, base, *time);
		STORE(c, *time, units);
	}
	return c->cpu_state->time = c->model.time = units;
}

void code_time(struct codec *c, struct sample *sample, u32 key)
{
	u64 last = (c->fields & PERF_SAMPLE_CPU ? c->cpu_state->time : 0) ?: c->model.time;
	u32 *usual = &c->model.gaps[pick(key, NR_GAPS)];
	u32 size = min(bit_length(*usual) / 2, NR_GAP_SIZES - 1);
	u64 gap;

	if (!(c->fields & PERF_SAMPLE_TIME))
		return;
	gap = code_units(c, NUM_GAP + size, last + *usual, &sample->time) - last;
	/* One long gap must not move it far. */
	gap = min(gap, GAP_MAX);
	*usual = *usual ? (*usual + min(gap, 2 * *usual)) / 2 : gap;
}

static HOT_INLINE struct sample_timer *timer_of(struct codec *c)
{
	return &c->model.timers[pick(c->place, NR_TIMERS)];
}

void code_period(struct codec *c, struct sample *sample)
{
	struct sample_timer *timer = timer_of(c);

	timer->period = code_steady(c, NUM_PERIOD, timer->period, sample->period);
	STORE(c, sample->period, timer->period);
}

void code_periodic_time(struct codec *c, struct sample *sample)
{
	struct sample_timer *timer = timer_of(c);
	u64 due = timer_due(timer);
	bool is_late = timer_is_late(timer, c->model.time);

	timer_follow(timer, due,
		     code_units(c, NUM_TIMER + (is_late ? TIMER_LATE : timer->misses),
				is_late ? c->model.time : due, &sample->time));
}
