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

/* A span leads to what its task was doing, if the incident has the detail for that. */
static const char *next_of(struct findings *findings, const struct incident *incident, u32 number)
{
	const struct evidence *evidence = findings->evidence;
	const char *view = evidence->has_samples[incident->recording] ? "report" : "script";
	g_autofree char *span = late_span(incident);

	if (span && incident->has_detail && evidence->has_waits[incident->recording])
		return next_why(findings, span, number);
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
				.first = { recordings[incident->recording].number, incident->time,
					   chronicle->chapters[incident->recording].is_dated ?
						   incident->date :
						   0 },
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
