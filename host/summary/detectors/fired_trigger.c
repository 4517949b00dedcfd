// SPDX-License-Identifier: MIT
/* The incidents of each trigger. Crashes, and how a boot ended, are told elsewhere. */
#include <string.h>

#include "core/crash/crash.h"
#include "core/lib/scan.h"
#include "host/summary/device_tags.h"
#include "host/summary/next_command.h"

static void note_repeats(struct findings *findings, const struct chronicle *chronicle,
			 const char *kind)
{
	const GArray *indexes = g_hash_table_lookup(chronicle->incidents.recordings, kind);

	for (u32 i = 0; i < indexes->len; i++)
		finding_seen_in(findings, findings_key(findings, FINDING_TRIGGER, kind),
				&chronicle->chapters[g_array_index(indexes, unsigned int, i)]);
}

/* From "span:NAME took 120 ms". The kind would not do, as it ends at a colon in the name. */
static char *late_span(const struct incident *incident)
{
	const char *name = incident->reason, *end = g_strrstr(name, " took ");

	return scan_literal(&name, "span:") && end ? g_strndup(name, end - name) : NULL;
}

/* From "wakeup:NAME took 120.500 ms (task 7)", as every trigger that times a task has it. */
static bool read_delay(const struct incident *incident, u64 *tid, u64 *lasted)
{
	const char *at = g_strrstr(incident->reason, " took ");
	u64 milliseconds, microseconds;

	if (!at || g_str_has_prefix(incident->kind, "log:") || !scan_literal(&at, " took ") ||
	    !scan_number(&at, 10, &milliseconds) || !scan_literal(&at, ".") ||
	    !scan_number(&at, 10, &microseconds) || !scan_literal(&at, " ms (task ") ||
	    !scan_number(&at, 10, tid))
		return false;
	*lasted = milliseconds * NSEC_PER_MSEC + microseconds * NSEC_PER_USEC;
	return *tid;
}

static struct moment first_firing(const struct chronicle *chronicle,
				  const struct incident *incident)
{
	return (struct moment){ chronicle->input->recordings[incident->recording].number,
				incident->time,
				chronicle->chapters[incident->recording].is_dated ? incident->date :
										    0 };
}

/* A delay leads to what its task was doing, if the incident has the detail for that. */
static const char *next_of(struct findings *findings, const struct incident *incident, u32 number)
{
	const struct evidence *evidence = findings->evidence;
	const char *view = evidence->has_samples[incident->recording] ? "report" : "script";
	bool has_waits = incident->has_detail && evidence->has_waits[incident->recording];
	g_autofree char *span = late_span(incident);
	u64 tid, lasted;

	if (has_waits && span)
		return next_why(findings, span, number);
	if (has_waits && read_delay(incident, &tid, &lasted))
		return next_why_task(findings, tid, first_firing(&evidence->chronicle, incident),
				     lasted);
	return next_command(findings, findings_printf(findings, "%s --incident %u",
						      span ? "report --spans" : view, number));
}

static void fired_trigger(struct findings *findings, struct evidence *evidence)
{
	const struct chronicle *chronicle = &evidence->chronicle;

	for (u32 number = 1; number <= chronicle->incidents.listed->len; number++) {
		const struct incident *incident = incident_numbered(&chronicle->incidents, number);
		const struct input_recording *recordings = chronicle->input->recordings;

		if (incident->first_of_kind != number || !strcmp(incident->kind, UNCLEAN_END) ||
		    g_str_has_prefix(incident->kind, CRASH_TRIGGER))
			continue;
		findings_add(
			findings,
			(struct finding){
				FINDING_TRIGGER,
				.key = incident->kind,
				.task = incident->task,
				.text = findings_printf(findings, "a trigger fired: %s",
							incident->reason),
				.next = next_of(findings, incident, number),
				.first = first_firing(chronicle, incident),
				.last = { recordings[incident->last_recording].number,
					  incident->last_time,
					  chronicle->chapters[incident->last_recording].is_dated ?
						  incident->last_date :
						  0 },
				.count = 1 + incident->repeats,
			});
		note_repeats(findings, chronicle, incident->kind);
	}
}

DETECTOR(FINDING_TRIGGER, fired_trigger);
