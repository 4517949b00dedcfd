// SPDX-License-Identifier: MIT
#include "host/vitals/series.h"

#include <stdlib.h>

#include "host/symbols/intern.h"

/* A median is taken of at most this many values. */
#define PROBES 31

void subject_free(void *data)
{
	struct subject *subject = data;

	for (u32 i = 0; i < ANY_COLUMN; i++) {
		if (!subject->series[i])
			continue;
		keep_account(-(s64)(subject->series[i]->len * sizeof(struct run)));
		g_array_unref(subject->series[i]);
	}
	keep_account(-(s64)sizeof(*subject));
	g_free(subject);
}

struct vitals_series *series_new(void)
{
	struct vitals_series *all = g_new0(struct vitals_series, 1);

	all->readings = g_array_new(false, false, sizeof(struct reading_time));
	all->subjects = g_ptr_array_new_with_free_func(subject_free);
	return all;
}

void series_free(struct vitals_series *all)
{
	g_array_unref(all->readings);
	g_ptr_array_unref(all->subjects);
	g_free(all);
}

void series_append(struct subject *subject, u32 column, u32 reading, s64 value, s64 growth)
{
	struct run run = { reading, reading, value, growth };
	GArray *runs = subject->series[column];
	struct run *last = runs ? &g_array_index(runs, struct run, runs->len - 1) : NULL;

	if (last && last->last + 1 == reading && last->value == value) {
		last->last = reading;
		return;
	}
	if (!runs)
		runs = subject->series[column] = g_array_new(false, false, sizeof(run));
	keep_account(sizeof(run));
	g_array_append_val(runs, run);
}

s64 series_total(const GArray *runs)
{
	u64 sum = 0;

	for_each_run(run, runs)
		sum += run->growth;
	return (s64)sum;
}

static int by_value(const void *a, const void *b)
{
	return compare(*(const s64 *)a, *(const s64 *)b);
}

/* Of @nr readings from @first on. A reading without a value counts as the next that has one. */
static s64 median(const struct run *run, u32 first, u32 nr)
{
	u32 nr_probes = min(nr, PROBES);
	s64 values[PROBES];

	for (u32 i = 0; i < nr_probes; i++) {
		while (run->last < first + (u64)i * nr / nr_probes)
			run++;
		values[i] = run->value;
	}
	qsort(values, nr_probes, sizeof(values[0]), by_value);
	return values[nr_probes / 2];
}

struct drift series_drift(const struct subject *subject, u32 column)
{
	const GArray *runs = subject->series[column];
	const struct run *first, *last;
	u32 nr, part;

	if (!runs)
		return (struct drift){ 0 };
	first = (const void *)runs->data;
	last = first + runs->len - 1;
	/* A zombie has given everything back. */
	if (subject->row.table == VITALS_PROCESS && last > first && !last->value)
		last--;
	nr = last->last - first->first + 1;
	part = max(nr / 10, nr < 9 ? 1 : 3);
	return (struct drift){ median(first, first->first, part),
			       median(first, last->last + 1 - part, part) };
}
