// SPDX-License-Identifier: MIT
#include "host/summary/device_summary.h"

#include "host/session/units.h"
#include "host/summary/device_tags.h"
#include "host/views/info_chronicle.h"

/* Of unknown age, they are no findings. */
static void add_old_panics(json_t *notices, const GArray *strays)
{
	for (u32 i = 0; i < strays->len; i++) {
		const struct stray_panic *stray = &g_array_index(strays, struct stray_panic, i);

		if (!stray->is_new)
			json_array_append_new(
				notices,
				json_sprintf(
					"pstore held a panic from before this file; 'mote-host ends --boot %u' shows it",
					stray->boot));
	}
}

/* What makes "no findings" worth less than it seems. */
static json_t *notices_of(const struct evidence *evidence, const struct findings *findings)
{
	const struct vitals_series *vitals = evidence->vitals;
	bool is_cut_short = evidence->chronicle.input->is_cut_short;
	json_t *notices = json_array();

	if (is_cut_short)
		json_array_append_new(
			notices, json_string("the file is cut short, so findings may be missing"));
	if (!vitals->readings->len)
		json_array_append_new(
			notices,
			json_sprintf(
				"it holds no vitals, so growth, CPU time and free space were not looked at%s",
				is_cut_short || evidence->damaged_bytes ?
					"" :
					"; record with --vitals"));
	if (vitals->nr_unreadable)
		json_array_append_new(notices,
				      json_sprintf("%s of vitals could not be read",
						   as_count(vitals->nr_unreadable, "note").text));
	if (vitals->left_out[VITALS_PROCESS])
		json_array_append_new(notices,
				      json_sprintf("readings had no room for up to %u processes",
						   vitals->left_out[VITALS_PROCESS]));
	if (evidence->lines_left_out)
		json_array_append_new(
			notices,
			json_sprintf(
				"there was no room for %s of the log, marks and triggers, so counts may be too low",
				as_count(evidence->lines_left_out, "line").text));
	add_old_panics(notices, evidence->chronicle.ends.strays);
	if (evidence->damaged_bytes)
		json_array_append_new(notices,
				      json_sprintf("damage has made at least %s unreadable",
						   as_size(evidence->damaged_bytes).text));
	if (findings->left_out)
		json_array_append_new(
			notices, json_sprintf("there was no room for %s",
					      as_count(findings->left_out, "more finding").text));
	return notices;
}

json_t *device_summary(struct evidence *evidence)
{
	json_t *list = json_array(), *root;
	struct findings findings;

	findings_detect(&findings, evidence);
	for (u32 i = 0; i < findings.list->len; i++)
		json_array_append_new(list, finding_as_json(findings.list->pdata[i]));
	root = json_pack("{so so so}", "boots", boots_as_json(&evidence->chronicle), "findings",
			 list, "notices", notices_of(evidence, &findings));
	set_number(root, "readings", evidence->vitals->readings->len);
	set_number(root, "log_lines", evidence->log->len);
	summary_add_tags(root, &findings);
	findings_clear(&findings);
	return root;
}
