// SPDX-License-Identifier: MIT
/* The charts and the table of processes. A point is a recording's readings within one bin. */
#include <math.h>

#include "host/summary/device_summary.h"
#include "host/summary/page/page_parts.h"
#include "host/symbols/intern.h"
#include "host/vitals/overview.h"

#define CHARTS_MAX 18
/* By CPU time, and as many by memory. */
#define PROGRAMS_MAX 40

struct point {
	u32 first, last; /* readings */
};

static GArray *points_of(const struct page_axis *axis, json_t *list)
{
	const struct evidence *evidence = axis->evidence;
	GArray *points = g_array_new(false, false, sizeof(struct point));

	for (u32 first = 0, last; first < evidence->vitals->readings->len; first = last + 1) {
		struct moment moment = moment_of_reading(evidence, first);
		u32 bin = page_bin(axis, moment);
		double seconds;

		for (last = first; last + 1 < evidence->vitals->readings->len; last++) {
			struct moment next = moment_of_reading(evidence, last + 1);

			if (next.recording != moment.recording || page_bin(axis, next) != bin)
				break;
			moment = next;
		}
		if (bin == PAGE_BINS)
			continue;
		seconds = evidence->seconds[last] - evidence->seconds[first - !!first];
		g_array_append_vals(points, &(struct point){ first, last }, 1);
		json_array_append_new(list, json_pack("[ffI]", page_place(axis, moment),
						      round(seconds * 1000),
						      (json_int_t)moment.recording));
	}
	return points;
}

/* The mean of a rate, and the worst of a gauge. */
static double value_of(const struct vitals_series *all, const struct trend *trend,
		       const double *values, struct point point)
{
	enum vitals_kind kind = trend_column(trend)->kind;
	double sum = 0, time = 0, worst = NAN;

	for (u32 i = point.first; i <= point.last; i++) {
		double span = (double)series_time(all, i)->span;

		worst = (kind == KIND_LOWEST ? fmin : fmax)(worst, values[i]);
		sum += isnan(values[i]) ? 0 : values[i] * span;
		time += span;
	}
	return kind != KIND_COUNTER || isnan(worst) ? worst : sum / time;
}

/* Four digits are more than a chart shows, and keep the page small. */
static json_t *rounded(double value)
{
	double scale = value ? pow(10, floor(log10(fabs(value))) - 3) : 1;

	return isfinite(value) ? json_real(round(value / scale) * scale) : json_null();
}

static json_t *values_of(const struct vitals_series *all, const struct trend *trend,
			 const GArray *points, double divisor)
{
	g_autofree double *values = trend_values(trend, all);
	json_t *list = json_array();

	for (u32 i = 0; i < points->len; i++)
		json_array_append_new(list,
				      rounded(value_of(all, trend, values,
						       g_array_index(points, struct point, i)) /
					      divisor));
	return list;
}

static void add_chart(json_t *charts, const struct vitals_series *all, const struct trend *trend,
		      const GArray *points)
{
	const struct vitals_column *column = trend_column(trend);
	bool is_rate = column->kind == KIND_COUNTER;
	bool is_milli = column->unit == UNIT_MILLI || column->unit == UNIT_MILLICELSIUS;
	const char *suffix = column->unit == UNIT_MILLICELSIUS ? "C" :
			     !is_rate			       ? "" :
			     column->unit == UNIT_MS	       ? "%" :
								 "/s";

	if (json_object_size(charts) < CHARTS_MAX && !json_object_get(charts, trend->label))
		json_object_set_new(charts, trend->label,
				    json_pack("{sb ss so}", "bytes", column->unit == UNIT_BYTES,
					      "suffix", suffix, "values",
					      values_of(all, trend, points, is_milli ? 1000 : 1)));
}

static json_t *charts_of(const json_t *findings, const struct vitals_series *all,
			 const GArray *points)
{
	g_autoptr(GPtrArray) every = trends_new(), overview = trends_new();
	json_t *charts = json_object(), *finding;
	size_t at;

	for (u32 table = 0; table < VITALS_TABLES; table++)
		trends_add(every, all,
			   &(struct vitals_selector){ .table = table, .column = ANY_COLUMN });
	json_array_foreach(findings, at, finding) {
		for (u32 i = 0; i < every->len && json_object_size(charts) < CHARTS_MAX / 2; i++) {
			const struct trend *trend = every->pdata[i];

			if (!g_strcmp0(trend->label, string_in(finding, "reading")))
				add_chart(charts, all, trend, points);
		}
	}
	overview_system(overview, all);
	overview_growth(overview, all);
	for (u32 i = 0; i < overview->len; i++)
		add_chart(charts, all, overview->pdata[i], points);
	return charts;
}

/* Its total if it is a counter, or else its peak. */
static u64 size_of(const struct trend *trend)
{
	bool adds = trend_column(trend)->kind == KIND_COUNTER;
	u64 size = 0;

	for (u32 i = 0; i < trend->subjects->len; i++) {
		const struct subject *subject = trend->subjects->pdata[i];

		for_each_run(run, subject->series[trend->column])
			size = adds ? size + run->growth : max(size, (u64)run->value);
	}
	return size;
}

struct ranked {
	const struct trend *trend;
	u64 size;
};

static int by_size(const void *a, const void *b)
{
	return descending(((const struct ranked *)a)->size, ((const struct ranked *)b)->size);
}

static const char *name_of(const struct trend *trend)
{
	return ((const struct subject *)trend->subjects->pdata[0])->name;
}

static void add_largest(json_t *programs, const GPtrArray *trends)
{
	g_autoptr(GArray) order = g_array_new(false, false, sizeof(struct ranked));

	for (u32 i = 0; i < trends->len; i++)
		g_array_append_vals(
			order, &(struct ranked){ trends->pdata[i], size_of(trends->pdata[i]) }, 1);
	g_array_sort(order, by_size);
	for (u32 i = 0; i < min(order->len, PROGRAMS_MAX); i++)
		json_object_set_new(programs, name_of(g_array_index(order, struct ranked, i).trend),
				    json_object());
}

/* CPU time is in percent, and memory in KiB. */
static json_t *programs_of(const struct vitals_series *all, const GArray *points)
{
	g_autoptr(GPtrArray) trends = trends_new(), memory = trends_new();
	json_t *programs = json_object();

	trends_add(trends, all,
		   &(struct vitals_selector){ .table = VITALS_PROCESS, .column = PROCESS_CPU });
	trends_add(memory, all,
		   &(struct vitals_selector){ .table = VITALS_PROCESS, .column = PROCESS_ANON });
	add_largest(programs, trends);
	add_largest(programs, memory);
	g_ptr_array_extend_and_steal(trends, g_steal_pointer(&memory));
	for (u32 i = 0; i < trends->len; i++) {
		const struct trend *trend = trends->pdata[i];
		json_t *program = json_object_get(programs, name_of(trend));

		if (program)
			json_object_set_new(program, trend_column(trend)->name,
					    values_of(all, trend, points,
						      trend->column == PROCESS_ANON ? KIB : 1));
	}
	return programs;
}

void page_add_vitals(json_t *data, const struct page_axis *axis)
{
	const struct vitals_series *all = axis->evidence->vitals;
	json_t *list = json_array();
	g_autoptr(GArray) points = points_of(axis, list);

	json_object_set_new(data, "points", list);
	json_object_set_new(data, "charts",
			    charts_of(json_object_get(data, "findings"), all, points));
	json_object_set_new(data, "programs", programs_of(all, points));
}
