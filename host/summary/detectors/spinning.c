// SPDX-License-Identifier: MIT
/* A process that takes a whole CPU, or all that is left of one, and does not stop. */
#include "host/summary/curve.h"
#include "host/summary/next_command.h"
#include "host/vitals/trend.h"

/* In ms a second. */
#define WHOLE_CPU    850
#define HALF_CPU     400
#define ONE_THREAD   1100
#define READINGS_MIN 10
/* In percent. */
#define SATURATED 98

/* Several threads that have always been this busy are the device's work. */
static bool is_usual(const struct curve *curve, const struct stretch *stretch)
{
	const double *seconds = curve->evidence->seconds;

	return stretch->mean > ONE_THREAD &&
	       stretch->seconds > 0.9 * (seconds[curve->last] - seconds[curve->first]);
}

static void add(struct findings *findings, const struct subject *process, const struct curve *curve,
		const struct stretch *stretch)
{
	struct finding finding = {
		FINDING_CPU,
		.key = process->name,
		.task = process->name,
		.first = stretch_start(findings->evidence, stretch),
		.last = moment_of_reading(findings->evidence, stretch->last),
		.weight = stretch->mean / 1000 * stretch->seconds,
	};

	finding.text = findings_printf(findings, "%s took %.0f%% of a CPU for %s", process->name,
				       stretch->mean / 10, as_length(stretch->seconds).text);
	if (stretch->first > curve->first + READINGS_MIN)
		finding.text = findings_printf(findings, "%s, and %.1f%% before", finding.text,
					       curve_mean(curve, 0, stretch->first - 1) / 10);
	finding.next = next_profile(findings, finding.first, finding.last, process->row.id) ?:
			       next_vitals(findings, process, PROCESS_CPU);
	findings_add(findings, finding);
}

/* With @busy, only a stretch counts in which no CPU had time to spare. */
static bool look_for(struct findings *findings, const struct subject *process,
		     const struct curve *curve, double limit, const struct curve *busy)
{
	struct stretch stretch = {};
	bool has_found = false;

	while (curve_next_stretch(curve, limit, &stretch)) {
		if (stretch.last - stretch.first + 1 < READINGS_MIN || is_usual(curve, &stretch) ||
		    stretch.mean < limit || !stretch_outlasts_job(curve, &stretch) ||
		    (busy && curve_mean(busy, stretch.first, stretch.last) < SATURATED))
			continue;
		add(findings, process, curve, &stretch);
		has_found = true;
	}
	return has_found;
}

static void spinning(struct findings *findings, struct evidence *evidence)
{
	g_autoptr(GPtrArray) trends = trends_new();
	g_autoptr(curve_t) busy = NULL;

	trends_add(trends, evidence->vitals,
		   &(struct vitals_selector){ .table = VITALS_CPU, .column = CPU_BUSY });
	if (trends->len)
		busy = curve_of_values(evidence, trend_values(trends->pdata[0], evidence->vitals));
	for_each_subject(process, evidence, VITALS_PROCESS) {
		g_autoptr(curve_t) curve = NULL;

		if (!process->series[PROCESS_CPU] ||
		    process->series[PROCESS_CPU]->len < READINGS_MIN)
			continue;
		curve = curve_new(evidence, process, PROCESS_CPU);
		if (!look_for(findings, process, curve, WHOLE_CPU, NULL) && busy)
			look_for(findings, process, curve, HALF_CPU, busy);
	}
}

DETECTOR(FINDING_CPU, spinning);
