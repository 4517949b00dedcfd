// SPDX-License-Identifier: MIT
/* A file system that keeps filling, through reboots too, and one that is full. */
#include <math.h>

#include "host/summary/next_command.h"
#include "host/summary/steady_rise.h"
#include "host/vitals/trend.h"

/* Of its size. */
#define FULL 0.01
/* Of what was free. */
#define FILLING 0.2

static const struct resource {
	u32 free, size;
	const char *name;
	double least;
} resources[] = {
	{ FS_FREE, FS_SIZE, "space", 256 * KIB },
	{ FS_INODES_FREE, FS_INODES, "inodes", 100 },
};

static void find_filling(struct findings *findings, const struct trend *trend,
			 const struct resource *resource)
{
	const struct evidence *evidence = findings->evidence;
	const struct subject *fs = trend->subjects->pdata[trend->subjects->len - 1];
	g_autoptr(curve_t) curve = curve_of_values(evidence, trend_values(trend, evidence->vitals));
	struct finding finding;
	struct rise rise;

	for (u32 i = 0; i <= curve->last; i++)
		curve->values[i] = -curve->values[i];
	while (curve->last && isnan(curve->values[curve->last]))
		curve->last--;
	curve_cut_at_ceiling(curve, -FULL * (double)fs->row.values[resource->size]);
	if (!curve_find_rise(curve, (struct rise_size){ resource->least, FILLING, INFINITY },
			     &rise) ||
	    !curve_outlasts_job(curve, rise.seconds))
		return;
	rise = (struct rise){ rise.first, rise.last,   rise.seconds,
			      -rise.from, 0 - rise.to, -rise.rate };
	finding = rise_as_finding(
		findings, &rise, fs, resource->free,
		findings_printf(findings, "the free %s of %s", resource->name, fs->name));
	finding.weight = rise.from > 0 ? 1 - rise.to / rise.from : 1;
	findings_add(findings, finding);
}

static void add_full(struct findings *findings, const struct subject *fs,
		     const struct resource *resource, const struct run *full)
{
	enum vitals_unit unit = vitals_column(VITALS_FS, resource->free)->unit;
	double size = (double)subject_value(fs, resource->size, full->first);

	findings_add(
		findings,
		(struct finding){
			FINDING_FULL,
			.key = findings_printf(findings, "%s of %s", resource->name, fs->name),
			.text = findings_printf(findings, "%s was down to %s free, of %s%s",
						fs->name, as_amount((double)full->value, unit).text,
						as_amount(size, unit).text,
						unit == UNIT_BYTES ? "" : " inodes"),
			.next = next_vitals(findings, fs, resource->free),
			.first = moment_of_reading(findings->evidence, full->first),
			.last = moment_of_reading(findings->evidence, full->last),
			.weight = 1 - (double)full->value / size,
		});
}

static void find_full(struct findings *findings, const struct subject *fs,
		      const struct resource *resource)
{
	struct run full = {};
	bool is_full = false;

	for_each_run(run, fs->series[resource->free]) {
		double size = (double)subject_value(fs, resource->size, run->first);
		bool was_full = is_full;

		is_full = size > 0 && (double)run->value <= FULL * size;
		if (is_full && was_full)
			full = (struct run){ full.first, run->last, min(full.value, run->value) };
		else if (is_full)
			full = *run;
		else if (was_full)
			add_full(findings, fs, resource, &full);
	}
	if (is_full)
		add_full(findings, fs, resource, &full);
}

static void file_systems(struct findings *findings, struct evidence *evidence)
{
	for (const struct resource *resource = resources;
	     resource < resources + ARRAY_SIZE(resources); resource++) {
		g_autoptr(GPtrArray) trends = trends_new();

		trends_add(
			trends, evidence->vitals,
			&(struct vitals_selector){ .table = VITALS_FS, .column = resource->free });
		for (u32 i = 0; i < trends->len; i++)
			find_filling(findings, trends->pdata[i], resource);
		for_each_subject(fs, evidence, VITALS_FS)
			find_full(findings, fs, resource);
	}
}

DETECTOR(FINDING_GROWTH, file_systems);
