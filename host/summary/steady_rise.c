// SPDX-License-Identifier: MIT
#include "host/summary/steady_rise.h"

#include <math.h>

#include "host/summary/next_command.h"
#include "host/vitals/trend.h"

#define PARTS	     10
#define RISING_STEPS 7 /* of the nine between them */
#define READINGS_MIN (2 * PARTS)
/* Each period that is tried is this much of the one before. */
#define SHRINK 0.85
/* The share of its life in which a program may start up as it likes. */
#define START_UP 0.2

struct floor {
	double value; /* NAN if there is no reading */
	u32 reading;  /* the latest that has it */
};

struct window {
	const struct curve *curve;
	const double *seconds;
	u32 first;
	double part; /* in seconds */
	struct floor floors[PARTS];
};

static void lower(struct floor *floor, const struct curve *curve, u32 reading)
{
	double value = curve_at(curve, reading);

	if (!isnan(value) && !(value > floor->value))
		*floor = (struct floor){ value, reading };
}

static void find_floors(struct window *window)
{
	const struct curve *curve = window->curve;
	double start = window->seconds[window->first];
	u32 reading = window->first;

	window->part = (window->seconds[curve->last] - start) / PARTS;
	for (u32 part = 0; part < PARTS; part++) {
		double end = part + 1 < PARTS ? start + (part + 1) * window->part : INFINITY;

		window->floors[part] = (struct floor){ NAN, reading };
		for (; reading <= curve->last && window->seconds[reading] < end; reading++)
			lower(&window->floors[part], curve, reading);
	}
	/* A gap in the readings is one step that does not rise. */
	for (u32 part = PARTS - 2; part; part--)
		if (isnan(window->floors[part].value))
			window->floors[part] = window->floors[part + 1];
}

static double rise_over(const struct window *window, u32 first, u32 last)
{
	return window->floors[last].value - window->floors[first].value;
}

/* Every test is one that a NAN fails. */
static bool is_steady(const struct window *window)
{
	double whole = rise_over(window, 0, PARTS - 1), mean = whole / (PARTS - 1);
	u32 rising = 0;

	for (u32 i = 1; i < PARTS; i++) {
		double step = rise_over(window, i - 1, i);

		if (!(step >= -mean && step <= whole / 2))
			return false;
		rising += step >= mean / 3;
	}
	return rising >= RISING_STEPS && rise_over(window, PARTS - 2, PARTS - 1) >= mean / 3 &&
	       rise_over(window, PARTS - 4, PARTS - 1) >= 3 * mean * 0.6;
}

/* Whether it is one more tooth of a saw, or the tail of a rise that is slowing down. */
static bool follows_from_past(const struct window *window)
{
	const struct curve *curve = window->curve;
	const double *seconds = window->seconds;
	double whole = rise_over(window, 0, PARTS - 1), from = window->floors[0].value;
	double born = seconds[curve->first], end = seconds[window->first];
	u32 next = window->first;

	if (end - born <= START_UP * (seconds[curve->last] - born))
		return false;
	for (u32 part = 1; next > curve->first; part++) {
		struct floor floor = { NAN };

		end = seconds[next] - window->part;
		do
			lower(&floor, curve, --next);
		while (next > curve->first && seconds[next - 1] >= end);
		if (floor.value > from + whole / 2 ||
		    (part == 2 && from - floor.value > 2.2 * whole / (PARTS - 1)))
			return true;
	}
	return false;
}

/* The first parts may be level. It began where the line through the later floors meets them. */
static struct rise measure(const struct window *window)
{
	const struct floor *early = &window->floors[3], *late = &window->floors[PARTS - 1];
	const double *seconds = window->seconds;
	struct rise rise = { window->first, window->curve->last, .from = window->floors[0].value };
	double began;

	while (isnan(curve_at(window->curve, rise.last)))
		rise.last--;
	rise.to = curve_at(window->curve, rise.last);
	rise.rate = (late->value - early->value) /
		    (seconds[late->reading] - seconds[early->reading]);
	began = seconds[early->reading] - (early->value - rise.from) / rise.rate;
	while (rise.first < early->reading && seconds[rise.first + 1] <= began)
		rise.first++;
	rise.seconds = seconds[rise.last] - seconds[rise.first];
	return rise;
}

bool curve_find_rise(const struct curve *curve, struct rise_size size, struct rise *rise)
{
	struct window window = { curve, curve->evidence->seconds, curve->first };

	while (window.first + READINGS_MIN <= curve->last + 1) {
		double whole, next;

		find_floors(&window);
		whole = rise_over(&window, 0, PARTS - 1);
		if (whole >= size.least &&
		    (whole >= size.share * fabs(window.floors[0].value) || whole >= size.enough) &&
		    is_steady(&window) && !follows_from_past(&window)) {
			*rise = measure(&window);
			return rise->rate > 0 && isfinite(rise->rate);
		}
		next = window.seconds[curve->last] - SHRINK * PARTS * window.part;
		do
			window.first++;
		while (window.first < curve->last && window.seconds[window.first] < next);
	}
	return false;
}

void curve_cut_at_ceiling(struct curve *curve, double ceiling)
{
	while (curve->last > curve->first && curve_at(curve, curve->last) >= ceiling &&
	       curve_at(curve, curve->last - 1) >= ceiling)
		curve->last--;
}

struct finding rise_as_finding(struct findings *findings, const struct rise *rise,
			       const struct subject *subject, u32 column, const char *what)
{
	static const struct {
		double seconds;
		const char *name;
	} units[] = { { DAY_S, "a day" },
		      { HOUR_S, "an hour" },
		      { MINUTE_S, "a minute" },
		      { 1, "a second" } };
	enum vitals_unit unit = vitals_column(subject->row.table, column)->unit;
	g_autofree char *label = series_label(subject, column, true);
	size_t per = 0;

	while (per + 1 < ARRAY_SIZE(units) && units[per].seconds > rise->seconds)
		per++;
	return (struct finding){
		.kind = FINDING_GROWTH,
		.key = findings_printf(findings, "%s", label),
		.text = findings_printf(
			findings, "%s %s from %s to %s in %s, by %s %s", what,
			rise->rate > 0 ? "grew" : "fell", as_amount(rise->from, unit).text,
			as_amount(rise->to, unit).text, as_length(rise->seconds).text,
			as_amount(fabs(rise->rate) * units[per].seconds, unit).text,
			units[per].name),
		.next = next_vitals(findings, subject, column),
		.first = moment_of_reading(findings->evidence, rise->first),
		.last = moment_of_reading(findings->evidence, rise->last),
		.reading = findings_printf(findings, "%s", label),
		.from = rise->from,
		.to = rise->to,
		.rate = rise->rate,
	};
}
