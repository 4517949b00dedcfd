// SPDX-License-Identifier: MIT
/* A process whose memory, descriptors or threads keep growing. */
#include <math.h>

#include "host/summary/steady_rise.h"

/* Of the device's memory. */
#define ENOUGH_MEMORY 0.04
/* A process at its limit of descriptors closes one now and then. */
#define NEAR_LIMIT 0.99

static const struct resource {
	u32 column;
	const char *name;
	struct rise_size size;
	double scale; /* a rise of this much weighs as one of all memory */
} resources[] = {
	{ PROCESS_ANON, "memory", { MIB, 0.25 }, 256 * MIB },
	{ PROCESS_FDS, "open descriptors", { 20, 0.5, 256 }, 1024 },
	{ PROCESS_THREADS, "threads", { 15, 0.5, 128 }, 256 },
};

/* What the lives of one program have shown. */
struct program {
	GArray *findings;
	double seconds;
	bool outlasts_job;
};

static void program_free(void *data)
{
	struct program *program = data;

	g_array_unref(program->findings);
	g_free(program);
}

static bool may_rise(const GArray *runs, double least)
{
	double lowest = INFINITY;

	for_each_run(run, runs) {
		lowest = fmin(lowest, (double)run->value);
		if ((double)run->value - lowest >= least)
			return true;
	}
	return false;
}

static void cut_end(struct curve *curve, const struct subject *process, u32 column)
{
	/* One that exits gives all back, and its last reading is a repeat. */
	while (curve->last > curve->first && !(curve_at(curve, curve->last) > 0))
		curve->last--;
	if (process->series[PROCESS_END])
		curve->last -= min(curve->last - curve->first, 2);
	/* The limit is not recorded, but nearly always is one of these. */
	for (u32 limit = 256; column == PROCESS_FDS && limit <= MIB; limit *= 2)
		if (curve_at(curve, curve->last) <= limit)
			curve_cut_at_ceiling(curve, NEAR_LIMIT * limit);
}

static void look_at(struct findings *findings, GHashTable *programs, const struct subject *process,
		    struct resource resource)
{
	g_autoptr(curve_t) curve = curve_new(findings->evidence, process, resource.column);
	struct program *program = g_hash_table_lookup(programs, process->name);
	struct finding finding;
	struct rise rise;

	cut_end(curve, process, resource.column);
	if (resource.column == PROCESS_ANON) {
		resource.scale = (double)evidence_memory(findings->evidence, curve->first) ?:
					 resource.scale;
		resource.size.enough = ENOUGH_MEMORY * resource.scale;
	}
	if (!curve_find_rise(curve, resource.size, &rise))
		return;
	finding = rise_as_finding(
		findings, &rise, process, resource.column,
		findings_printf(findings, "the %s of %s", resource.name, process->name));
	finding.task = process->name;
	finding.weight = (rise.to - rise.from) / resource.scale;
	if (!program) {
		program = g_new0(struct program, 1);
		program->findings = g_array_new(false, false, sizeof(finding));
		g_hash_table_insert(programs, (void *)process->name, program);
	}
	g_array_append_val(program->findings, finding);
	program->seconds += rise.seconds;
	program->outlasts_job |= curve_outlasts_job(curve, rise.seconds);
}

/* A program that is restarted often never leaks for long, but does so most of the time. */
static void report(void *name, void *value, void *context)
{
	struct findings *findings = context;
	const struct program *program = value;

	if (program->outlasts_job || program->seconds >= findings->evidence->observed / 2)
		for (u32 i = 0; i < program->findings->len; i++)
			findings_add(findings, g_array_index(program->findings, struct finding, i));
}

static void process_growth(struct findings *findings, struct evidence *evidence)
{
	for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
		g_autoptr(GHashTable)
			programs = g_hash_table_new_full(NULL, NULL, NULL, program_free);

		for_each_subject(process, evidence, VITALS_PROCESS)
			if (may_rise(process->series[resources[i].column], resources[i].size.least))
				look_at(findings, programs, process, resources[i]);
		g_hash_table_foreach(programs, report, findings);
	}
}

DETECTOR(FINDING_GROWTH, process_growth);
