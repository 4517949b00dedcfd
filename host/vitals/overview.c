// SPDX-License-Identifier: MIT
#include "host/vitals/overview.h"

#include <math.h>

#define GROWTH_LINES 4
/* Less growth than this share of where it began is not worth a line. */
#define GROWTH_MIN   0.05
#define FEW_PROGRAMS 2

/* How much a subject matters. A trend has the sum for a counter, else the highest. */
typedef double score_fn(const struct subject *subject, u32 column);

struct choice {
	u8 table, column;
	u8 nr;		 /* of trends, at most */
	score_fn *score; /* those without a score above 0 are left out */
};

static double always(const struct subject *subject, u32 column)
{
	return 1;
}

static double by_total(const struct subject *subject, u32 column)
{
	return (double)series_total(subject->series[column]);
}

static double by_peak(const struct subject *subject, u32 column)
{
	double peak = 0;

	for_each_run(run, subject->series[column])
		peak = fmax(peak, (double)run->value);
	return peak;
}

static double by_fullness(const struct subject *subject, u32 column)
{
	double least = INFINITY;

	for_each_run(run, subject->series[column])
		least = fmin(least, (double)run->value);
	return (double)subject->row.values[FS_SIZE] / (least + 1);
}

/* Growth counts against the size at the start, and a size that keeps small things from winning. */
static double by_growth(const struct subject *subject, u32 column)
{
	const struct vitals_column *about = vitals_column(subject->row.table, column);
	struct drift drift = series_drift(subject, column);
	double small = about->unit == UNIT_BYTES ? 4.0 * MIB : 64;
	double from = (double)drift.from, to = (double)drift.to, share;

	/* What grows on a file system is the part that is not free. */
	if (subject->row.table == VITALS_FS) {
		from = (double)subject->row.values[FS_SIZE] - from;
		to = (double)subject->row.values[FS_SIZE] - to;
	}
	share = (to - from) / (fabs(from) + small);
	return share >= GROWTH_MIN ? share : 0;
}

static double score_trend(const struct trend *trend, score_fn *score)
{
	bool adds = trend_column(trend)->kind == KIND_COUNTER;
	double result = 0;

	for (u32 i = 0; i < trend->subjects->len; i++) {
		double one = score(trend->subjects->pdata[i], trend->column);

		result = adds ? result + one : fmax(result, one);
	}
	return result;
}

static void move_best(GPtrArray *trends, GPtrArray *candidates, score_fn *score, u32 nr)
{
	g_autofree double *scores = g_new(double, candidates->len + 1);

	for (u32 i = 0; i < candidates->len; i++)
		scores[i] = score_trend(candidates->pdata[i], score);
	while (nr-- && candidates->len) {
		u32 best = 0;

		for (u32 i = 1; i < candidates->len; i++)
			if (scores[i] > scores[best])
				best = i;
		if (scores[best] <= 0)
			break;
		scores[best] = 0;
		g_ptr_array_add(trends, g_steal_pointer(&candidates->pdata[best]));
	}
}

static void add_column(GPtrArray *trends, const struct vitals_series *all, u8 table, u8 column)
{
	trends_add(trends, all, &(struct vitals_selector){ .table = table, .column = column });
}

static void choose(GPtrArray *trends, const struct vitals_series *all, const struct choice *choices,
		   size_t nr)
{
	for (const struct choice *choice = choices; choice < choices + nr; choice++) {
		g_autoptr(GPtrArray) candidates = trends_new();

		add_column(candidates, all, choice->table, choice->column);
		move_best(trends, candidates, choice->score, choice->nr);
	}
}

void overview_system(GPtrArray *trends, const struct vitals_series *all)
{
	static const struct choice choices[] = {
		{ VITALS_CPU, CPU_BUSY, 1, always },
		{ VITALS_SYSTEM, SYSTEM_LOAD, 1, always },
		{ VITALS_MEMORY, MEMORY_AVAILABLE, 1, always },
		{ VITALS_MEMORY, MEMORY_SWAP, 1, by_peak },
		{ VITALS_SYSTEM, SYSTEM_OOM_KILLS, 1, by_total },
		{ VITALS_THERMAL, THERMAL_TEMPERATURE, 1, by_peak },
		{ VITALS_DISK, DISK_WRITTEN, 1, by_total },
		{ VITALS_FS, FS_FREE, 1, by_fullness },
		{ VITALS_NET, NET_RECEIVED, 1, by_total },
		{ VITALS_NET, NET_SENT, 1, by_total },
		{ VITALS_NET, NET_ERRORS, 1, by_total },
		{ VITALS_WATCH, WATCH_VALUE, VITALS_WATCHES_MAX, always },
	};

	choose(trends, all, choices, ARRAY_SIZE(choices));
}

void overview_growth(GPtrArray *trends, const struct vitals_series *all)
{
	static const u8 columns[][2] = {
		{ VITALS_PROCESS, PROCESS_ANON },
		{ VITALS_PROCESS, PROCESS_FDS },
		{ VITALS_PROCESS, PROCESS_THREADS },
		{ VITALS_SYSTEM, SYSTEM_THREADS },
		{ VITALS_MEMORY, MEMORY_TMPFS },
		{ VITALS_MEMORY, MEMORY_SLAB_UNRECLAIMABLE },
		{ VITALS_MEMORY, MEMORY_VMALLOC },
		{ VITALS_MEMORY, MEMORY_UNACCOUNTED },
		{ VITALS_FS, FS_FREE },
	};
	g_autoptr(GPtrArray) candidates = trends_new();

	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		add_column(candidates, all, columns[i][0], columns[i][1]);
	move_best(trends, candidates, by_growth, GROWTH_LINES);
}

void overview_processes(GPtrArray *trends, const struct vitals_series *all)
{
	static const struct choice choices[] = {
		{ VITALS_PROCESS, PROCESS_CPU, 4, by_total },
		{ VITALS_PROCESS, PROCESS_CHILDREN, 1, by_total },
		{ VITALS_PROCESS, PROCESS_RSS, 3, by_peak },
	};
	g_autoptr(GPtrArray) programs = trends_new();

	add_column(programs, all, VITALS_PROCESS, PROCESS_CPU);
	if (programs->len <= FEW_PROGRAMS)
		add_column(trends, all, VITALS_PROCESS, ANY_COLUMN);
	else
		choose(trends, all, choices, ARRAY_SIZE(choices));
}
