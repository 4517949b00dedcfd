// SPDX-License-Identifier: MIT
#include "host/vitals/time_axis.h"

#include <math.h>

/* A date before 2000 comes from a clock that was never set. */
#define DATE_MIN (946684800 * NSEC_PER_SEC)

/* The time between two recordings is known only from their dates. */
static double gap_before(const struct reading_time *now)
{
	const struct reading_time *before = now - 1;

	if (before->date < DATE_MIN || now->date < before->date)
		return (double)now->span;
	return now->recording == before->recording ?
		       (double)now->span :
		       fmax((double)(now->date - before->date) / NSEC_PER_MSEC, (double)now->span);
}

void axis_init(struct time_axis *axis, const struct vitals_series *all, u32 nr_stretches)
{
	u32 nr = all->readings->len, nr_spans = 0;
	double *ends = g_new(double, nr), end = 0;

	for (u32 i = 0; i < nr; i++) {
		const struct reading_time *when = series_time(all, i);

		end += i ? gap_before(when) : (double)when->span;
		ends[i] = end;
		nr_spans += when->span > 0;
	}
	*axis = (struct time_axis){ all, ends, fmax(end, 1), CLAMP(nr_spans, 1, nr_stretches) };
}

void axis_clear(struct time_axis *axis)
{
	g_free(axis->ends);
}

struct phrase axis_label(const struct time_axis *axis, u32 index)
{
	double at = axis->length * index / axis->nr_stretches;
	const struct reading_time *when;
	struct phrase phrase;
	u64 back;
	u32 i = 0;

	while (i + 1 < axis->all->readings->len && axis->ends[i] < at)
		i++;
	when = series_time(axis->all, i);
	back = (u64)CLAMP(axis->ends[i] - at, 0, (double)UINT32_MAX * 1000);
	if (when->date < DATE_MIN) {
		struct buf text = buf_init(phrase.text, sizeof(phrase.text));

		buf_puts(&text, "up ");
		vitals_format(&text, UNIT_MS, (s64)(when->uptime - min(back, when->uptime)));
		return phrase;
	}
	phrase = as_date(when->date - back * NSEC_PER_MSEC);
	phrase.text[strlen("2026-01-31")] = ' ';
	phrase.text[strlen("2026-01-31 23:59:59")] = '\0';
	return phrase;
}

static void add_value(struct extent *extent, double value, double weight)
{
	extent->lowest = fmin(extent->lowest, value);
	extent->highest = fmax(extent->highest, value);
	extent->sum += value * weight;
	extent->weight += weight;
	extent->mean = extent->weight > 0 ? extent->sum / extent->weight : value;
}

struct extent *axis_extents(const struct time_axis *axis, const struct trend *trend)
{
	g_autofree double *values = trend_values(trend, axis->all);
	u32 nr = axis->nr_stretches;
	struct extent *extents = g_new(struct extent, nr + 1);
	double size = axis->length / nr;

	for (u32 i = 0; i <= nr; i++)
		extents[i] = (struct extent){ NAN, NAN, NAN };
	for (u32 i = 0; i < axis->all->readings->len; i++) {
		double span = (double)series_time(axis->all, i)->span, end = axis->ends[i];
		double start = fmax(end - span, 0);
		/* Readings jitter, and a sliver of one should not colour the next stretch. */
		double slack = fmin(span, size) / 8;
		u32 first = (u32)fmin((start + slack) / size, nr - 1);
		u32 last = (u32)CLAMP((end - slack) / size, first, nr - 1);

		if (isnan(values[i]))
			continue;
		add_value(&extents[nr], values[i], span);
		for (u32 at = first; at <= last; at++)
			add_value(&extents[at], values[i],
				  fmax(fmin(end, (at + 1) * size) - fmax(start, at * size), 0));
	}
	return extents;
}
