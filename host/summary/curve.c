// SPDX-License-Identifier: MIT
#include "host/summary/curve.h"

#include <math.h>
#include <stdio.h>

#define DIP_MAX		 2
#define STRETCH_READINGS 3
/* Whatever a file holds, a value that is cut to this can be made an integer. */
#define AMOUNT_MAX 9e18

struct curve *curve_new(const struct evidence *evidence, const struct subject *subject, u32 column)
{
	bool is_rate = vitals_column(subject->row.table, column)->kind == KIND_COUNTER;
	const GArray *runs = subject->series[column];
	struct curve *curve = g_new(struct curve, 1);
	u32 next = g_array_index(runs, struct run, 0).first;

	*curve = (struct curve){ evidence, next,
				 g_array_index(runs, struct run, runs->len - 1).last };
	curve->values = g_new(double, curve->last - curve->first + 1);
	for_each_run(run, runs) {
		u64 span = series_time(evidence->vitals, run->first)->span;
		/* After a gap, a counter's growth is not that of one reading. */
		bool has_rate = span && next == run->first;

		for (; next <= run->last; next++)
			curve->values[next - curve->first] = next < run->first ? NAN :
							     is_rate	       ? 0 :
										 (double)run->value;
		if (is_rate)
			curve->values[run->first - curve->first] =
				has_rate ? (double)run->growth * 1000 / (double)span : NAN;
	}
	return curve;
}

struct curve *curve_of_values(const struct evidence *evidence, double *values)
{
	struct curve curve = { evidence, 0, evidence->vitals->readings->len - 1 };

	curve.values = values;
	return g_memdup2(&curve, sizeof(curve));
}

void curve_free(struct curve *curve)
{
	g_free(curve->values);
	g_free(curve);
}

static double span_of(const struct curve *curve, u32 reading)
{
	return (double)series_time(curve->evidence->vitals, reading)->span / 1000;
}

double curve_mean(const struct curve *curve, u32 first, u32 last)
{
	double sum = 0, seconds = 0;

	for (u32 i = max(first, curve->first); i <= min(last, curve->last); i++) {
		if (isnan(curve_at(curve, i)))
			continue;
		sum += curve_at(curve, i) * span_of(curve, i);
		seconds += span_of(curve, i);
	}
	return seconds > 0 ? sum / seconds : 0;
}

bool curve_next_stretch(const struct curve *curve, double limit, struct stretch *stretch)
{
	const double *seconds = curve->evidence->seconds;

	for (u32 i = max(stretch->last + 1, curve->first); i <= curve->last; i++) {
		u32 first = i, count = 1;

		if (!(curve_at(curve, i) >= limit))
			continue;
		for (u32 next = i + 1; next <= min(curve->last, i + 1 + DIP_MAX); next++) {
			if (curve_at(curve, next) >= limit) {
				i = next;
				count++;
			}
		}
		if (count < STRETCH_READINGS)
			continue;
		*stretch = (struct stretch){ first, i, seconds[i] - seconds[first - 1],
					     curve_mean(curve, first, i), stretch->number + 1 };
		return true;
	}
	return false;
}

struct moment stretch_start(const struct evidence *evidence, const struct stretch *stretch)
{
	return moment_of_reading(
		evidence, stretch->first - !!series_time(evidence->vitals, stretch->first)->span);
}

static bool is_long(const struct evidence *evidence, double seconds)
{
	return seconds >= evidence->observed / 4 || seconds >= 12 * HOUR_S;
}

bool curve_outlasts_job(const struct curve *curve, double seconds)
{
	const struct evidence *evidence = curve->evidence;
	double before = evidence->seconds[curve->last] - seconds - evidence->seconds[curve->first];

	return is_long(evidence, seconds) || (seconds >= HOUR_S && before >= DAY_S);
}

bool stretch_outlasts_job(const struct curve *curve, const struct stretch *stretch)
{
	if (stretch->number == 1 && stretch->last + DIP_MAX >= curve->last)
		return curve_outlasts_job(curve, stretch->seconds);
	return is_long(curve->evidence, stretch->seconds);
}

struct phrase as_amount(double value, enum vitals_unit unit)
{
	struct phrase phrase;

	value = CLAMP(value, 0, AMOUNT_MAX);
	if (unit == UNIT_BYTES)
		return as_size((u64)value);
	snprintf(phrase.text, sizeof(phrase.text), value < 10 ? "%.2g" : "%.0f", value);
	return phrase;
}

struct phrase as_length(double seconds)
{
	struct phrase phrase;

	if (seconds < 2 * DAY_S)
		return as_duration((u64)(fmax(seconds, 0) * NSEC_PER_SEC));
	snprintf(phrase.text, sizeof(phrase.text), "%.1f days", seconds / DAY_S);
	return phrase;
}
