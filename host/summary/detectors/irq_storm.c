// SPDX-License-Identifier: MIT
/* An interrupt line that fires far more than it does otherwise, or takes half of a CPU. */
#include <math.h>

#include "host/summary/curve.h"
#include "host/summary/log_search.h"
#include "host/summary/next_command.h"

/* Interrupts in a second. */
#define MANY	 2000
#define TOO_MANY 50000
#define UNUSUAL	 10 /* times the rate at other times */
#define HALF_CPU 0.5

static const struct log_pattern patterns[] = {
	{ ": nobody cared", "^irq (?<irq>\\d+): nobody cared" },
	{},
};

static void take(void *context, const struct log_match *match)
{
	struct findings *findings = match->findings;
	const char *irq = log_group(match, "irq");

	log_explain(match);
	findings_add(
		findings,
		(struct finding){
			FINDING_CPU,
			.key = findings_printf(findings, "unhandled irq %s", irq),
			.text = findings_printf(
				findings,
				"interrupt %s kept firing with no driver to take it, and the kernel disabled it",
				irq),
			.next = next_log(findings, match->line, NULL),
			.first = match->line->at,
		});
}

static double growth_in(const struct subject *subject, u32 column, const struct stretch *stretch)
{
	return fmax((double)subject_value(subject, column, stretch->last) -
			    (double)subject_value(subject, column, stretch->first - 1),
		    0);
}

/* That of the CPU that had most. */
static double interrupt_share(const struct evidence *evidence, const struct stretch *stretch)
{
	double most = 0;

	for_each_subject(cpu, evidence, VITALS_CPU)
		most = fmax(most, growth_in(cpu, CPU_INTERRUPT, stretch) / 1000 / stretch->seconds);
	return fmin(most, 1);
}

/* A line is not read while it is not among the busiest, which counts as no interrupts. */
static double rate_elsewhere(const struct curve *curve, const struct stretch *stretch)
{
	const struct evidence *evidence = curve->evidence;
	u32 first = stretch->first, last = stretch->last;
	double count = 0, seconds;

	while (series_time(evidence->vitals, first)->span)
		first--;
	while (last + 1 < evidence->vitals->readings->len &&
	       series_time(evidence->vitals, last + 1)->span)
		last++;
	for (u32 i = max(curve->first, 1); i <= curve->last; i++)
		if (i < stretch->first || i > stretch->last)
			count += fmax(curve_at(curve, i), 0) *
				 (evidence->seconds[i] - evidence->seconds[i - 1]);
	seconds = evidence->seconds[last] - evidence->seconds[first] - stretch->seconds;
	return seconds > stretch->seconds / 20 ? count / seconds : NAN;
}

/* If the reading before had room for the line and lacks it, all of its interrupts are new. */
static void rate_first_reading(struct curve *curve, const struct subject *line)
{
	const struct evidence *evidence = curve->evidence;
	u64 span = series_time(evidence->vitals, curve->first)->span;
	u32 nr_lines = 0;

	if (!span)
		return;
	for_each_subject(other, evidence, VITALS_IRQ)
		nr_lines += subject_value(other, IRQ_COUNT, curve->first - 1) > 0;
	if (nr_lines && nr_lines < VITALS_LARGEST_MAX)
		curve->values[0] = (double)subject_value(line, IRQ_COUNT, curve->first) * 1000 /
				   (double)span;
}

static void look_at(struct findings *findings, const struct subject *line)
{
	const struct evidence *evidence = findings->evidence;
	g_autoptr(curve_t) curve = curve_new(evidence, line, IRQ_COUNT);
	struct stretch stretch = {};

	rate_first_reading(curve, line);
	while (curve_next_stretch(curve, MANY, &stretch)) {
		double share = interrupt_share(evidence, &stretch), usual;
		const char *text;

		if (share < HALF_CPU && !stretch_outlasts_job(curve, &stretch))
			continue;
		usual = rate_elsewhere(curve, &stretch);
		if (stretch.mean < TOO_MANY && !(stretch.mean >= UNUSUAL * usual) &&
		    !(share >= HALF_CPU && isnan(usual)))
			continue;
		text = findings_printf(findings,
				       "the interrupt %s fired %.0f times a second for %s",
				       line->name, stretch.mean, as_length(stretch.seconds).text);
		if (!isnan(usual))
			text = findings_printf(findings, "%s, and %.0f at other times", text,
					       usual);
		/* Many kernels do not account for that time. */
		if (share >= 0.01)
			text = findings_printf(findings, "%s; interrupts took %.0f%% of a CPU",
					       text, 100 * share);
		findings_add(findings,
			     (struct finding){
				     FINDING_CPU,
				     .key = findings_printf(findings, "irq[%s]", line->name),
				     .text = text,
				     .next = next_vitals(findings, line, IRQ_COUNT),
				     .first = stretch_start(evidence, &stretch),
				     .last = moment_of_reading(evidence, stretch.last),
				     /* Ahead of ksoftirqd, or of a process that is charged for
					their time. */
				     .weight = (1 + share) * stretch.seconds,
			     });
	}
}

static void irq_storm(struct findings *findings, struct evidence *evidence)
{
	log_search(findings, patterns, take, NULL);
	for_each_subject(line, evidence, VITALS_IRQ)
		look_at(findings, line);
}

DETECTOR(FINDING_CPU, irq_storm);
