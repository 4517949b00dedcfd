// SPDX-License-Identifier: MIT
#include "host/summary/page/summary_page.h"

#include "core/lib/message.h"
#include "host/pictures/web_page.h"
#include "host/session/units.h"
#include "host/summary/device_summary.h"
#include "host/summary/page/page_parts.h"

#define FINDINGS_SHOWN 200

WEB_FILE(summary_html, "summary.html");
WEB_FILE(summary_css, "summary.css");
WEB_FILE(summary_flames_css, "flamegraph.css");
WEB_FILE(summary_flame_tree_js, "flame-tree.js");
WEB_FILE(summary_flame_draw_js, "flame-draw.js");
WEB_FILE(summary_charts_js, "summary-charts.js");
WEB_FILE(summary_period_js, "summary-period.js");
WEB_FILE(summary_js, "summary.js");
#ifdef DYGRAPHS
EMBEDDED_FILE(dygraph_js, DYGRAPHS);
#else
static const char dygraph_js[] = "";
#endif

int summary_page_check(void)
{
	if (*dygraph_js)
		return 0;
	return fail(
		ENOSYS,
		"this mote-host was built without the page's chart library\n"
		"install libjs-dygraphs, or give make DYGRAPHS=PATH/dygraph.min.js, and build it again");
}

static struct moment moment_in(const json_t *finding, const char *recording, const char *time,
			       const char *date)
{
	return (struct moment){ number_in(finding, recording), number_in(finding, time),
				number_in(finding, date) };
}

static void place_findings(json_t *findings, const struct page_axis *axis)
{
	json_t *finding;
	size_t i;

	while (json_array_size(findings) > FINDINGS_SHOWN)
		json_array_remove(findings, json_array_size(findings) - 1);
	json_array_foreach(findings, i, finding)
		json_object_update_new(
			finding,
			json_pack("{sf sf}", "first",
				  page_place(axis, moment_in(finding, "first_recording",
							     "first_time_ns", "first_date_ns")),
				  "last",
				  page_place(axis, moment_in(finding, "last_recording",
							     "last_time_ns", "last_date_ns"))));
}

/* Each is its place, its kind and its words. */
static json_t *marks_of(const struct page_axis *axis)
{
	const struct chronicle *chronicle = &axis->evidence->chronicle;
	const struct input_recording *recordings = chronicle->input->recordings;
	json_t *marks = json_array();

	for (u32 i = 0, boot = 0; i < chronicle->input->nr_recordings; i++) {
		const struct chapter *chapter = &chronicle->chapters[i];
		struct moment first = { recordings[i].number, chapter->times.first,
					chapter->dates.first };
		struct moment last = { recordings[i].number, chapter->times.last,
				       chapter->dates.last };
		bool is_new = chronicle_starts_boot(chronicle, i);

		boot += is_new;
		json_array_append_new(marks, json_pack("[fso]", page_place(axis, first),
						       is_new ? "boot" : "",
						       json_sprintf("boot %u: recording %u begins",
								    boot, first.recording)));
		json_array_append_new(marks,
				      json_pack("[fso]", page_place(axis, last), "",
						json_sprintf("boot %u: %s", boot,
							     chronicle_end_of(chronicle, i))));
	}
	for (u32 number = 1; number <= chronicle->incidents.listed->len; number++) {
		const struct incident *incident = incident_numbered(&chronicle->incidents, number);
		struct moment moment = { recordings[incident->recording].number, incident->time,
					 incident->date };

		json_array_append_new(
			marks,
			json_pack("[fso]", page_place(axis, moment), "incident",
				  json_sprintf("incident %u: %s", number, incident->reason)));
	}
	return marks;
}

/* A replay's notes would be of only those recordings that have samples, and repeat every cut. */
static json_t *data_with_losses(const struct evidence *evidence)
{
	json_t *data = page_data_new(evidence->path);

	if (evidence->gaps)
		json_array_append_new(
			json_object_get(data, "notes"),
			json_sprintf("%s lost and %s damaged, in %s; 'mote-host info' lists them",
				     as_count(evidence->lost, "record").text,
				     as_count(evidence->damaged_bytes, "byte").text,
				     as_count(evidence->gaps, "place").text));
	return data;
}

int summary_page_write(FILE *out, const struct evidence *evidence, json_t *summary)
{
	g_autofree char *style = g_strconcat(summary_flames_css, summary_css, NULL);
	const struct page page = { summary_html, style,
				   (const char *const[]){ dygraph_js, "\n", summary_flame_tree_js,
							  summary_flame_draw_js, summary_charts_js,
							  summary_period_js, summary_js, NULL } };
	json_t *findings = json_object_get(summary, "findings");
	struct page_axis axis;
	int error;

	page_axis_init(&axis, evidence);
	json_object_update_new(summary, data_with_losses(evidence));
	json_object_update_new(summary,
			       json_pack("{sb sf sf sI so}", "dated", axis.is_dated, "first",
					 axis.first, "last", axis.last, "nr_findings",
					 (json_int_t)json_array_size(findings), "marks",
					 marks_of(&axis)));
	place_findings(findings, &axis);
	page_add_vitals(summary, &axis);
	page_add_log(summary, &axis);
	error = page_add_flames(summary, &axis);
	if (!error)
		page_write_html(out, &page, summary);
	page_axis_clear(&axis);
	return error;
}
