// SPDX-License-Identifier: MIT
/* Stalls in the vitals: all tasks wait for memory or storage, or one process gets no further. */
#include "host/summary/curve.h"
#include "host/summary/next_command.h"

/* As the kernel's own check for hung tasks. */
#define BLOCKED_SECONDS 120
#define READINGS_MIN	3

static const struct pressure {
	u32 column;
	const char *name;
	double limit;	 /* in ms a second */
	bool jobs_do_it; /* one task that copies a file is enough */
} pressures[] = {
	{ PRESSURE_MEMORY_FULL, "memory", 250 },
	{ PRESSURE_IO_FULL, "I/O", 500, true },
};

static void find_pressure(struct findings *findings, const struct subject *subject,
			  const struct pressure *pressure)
{
	g_autoptr(curve_t) curve = curve_new(findings->evidence, subject, pressure->column);
	struct stretch stretch = {};

	while (curve_next_stretch(curve, pressure->limit, &stretch)) {
		if (pressure->jobs_do_it && !stretch_outlasts_job(curve, &stretch))
			continue;
		findings_add(
			findings,
			(struct finding){
				FINDING_STALL,
				.key = findings_printf(findings, "pressure on %s", pressure->name),
				.text = findings_printf(
					findings,
					"all tasks that had work waited for %s, for %.0f%% of %s",
					pressure->name, stretch.mean / 10,
					as_length(stretch.seconds).text),
				.next = next_vitals(findings, subject, pressure->column),
				.first = stretch_start(findings->evidence, &stretch),
				.last = moment_of_reading(findings->evidence, stretch.last),
				.weight = stretch.mean / 1000 * stretch.seconds,
			});
	}
}

static bool stands_still(const struct subject *process, u32 first, u32 last)
{
	static const u32 counters[] = { PROCESS_CPU, PROCESS_CHILDREN, PROCESS_READ,
					PROCESS_WRITTEN };

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (subject_value(process, counters[i], first) !=
		    subject_value(process, counters[i], last))
			return false;
	return true;
}

/* Some drivers' kernel threads always sleep in this state. They have no memory of their own. */
static void find_blocked(struct findings *findings, const struct subject *process,
			 const struct run *run)
{
	const struct evidence *evidence = findings->evidence;
	double seconds = evidence->seconds[run->last] - evidence->seconds[run->first];

	if (run->value != STATE_BLOCKED || run->last - run->first + 1 < READINGS_MIN ||
	    seconds < MIN(BLOCKED_SECONDS, evidence->observed / 4) ||
	    !subject_value(process, PROCESS_RSS, run->first) ||
	    !stands_still(process, run->first + 1, run->last))
		return;
	findings_add(findings,
		     (struct finding){
			     FINDING_STALL,
			     .key = findings_printf(findings, "blocked %s", process->name),
			     .task = process->name,
			     .text = findings_printf(
				     findings,
				     "%s was blocked in the kernel for %s, with no CPU time or I/O",
				     process->name, as_length(seconds).text),
			     .next = next_vitals(findings, process, PROCESS_STATE),
			     .first = moment_of_reading(evidence, run->first),
			     .last = moment_of_reading(evidence, run->last),
			     .weight = seconds,
		     });
}

static void waiting(struct findings *findings, struct evidence *evidence)
{
	for_each_subject(subject, evidence, VITALS_PRESSURE)
		for (size_t i = 0; i < ARRAY_SIZE(pressures); i++)
			if (subject->series[pressures[i].column])
				find_pressure(findings, subject, &pressures[i]);
	for_each_subject(process, evidence, VITALS_PROCESS)
		for_each_run(run, process->series[PROCESS_STATE])
			find_blocked(findings, process, run);
}

DETECTOR(FINDING_STALL, waiting);
