// SPDX-License-Identifier: MIT
/* Memory of the kernel that keeps growing, and that it cannot take back. */
#include "host/summary/steady_rise.h"

static const struct {
	u32 column;
	const char *name;
	double least; /* as a share of the device's memory */
} kinds[] = {
	{ MEMORY_SLAB_UNRECLAIMABLE, "the kernel's unreclaimable slab", 0 },
	{ MEMORY_VMALLOC, "the kernel's vmalloc memory", 0 },
	/* It is what is left of a sum, and so has the noise of all its terms. */
	{ MEMORY_UNACCOUNTED, "memory that the kernel does not account for", 0.04 },
};

/* A cache that was not among the largest at first counts from when it is. */
static void name_cache(struct findings *findings, struct finding *finding, const struct rise *rise)
{
	const char *name = NULL;
	double most = (rise->to - rise->from) / 4;

	for_each_subject(cache, findings->evidence, VITALS_SLAB) {
		double size = (double)subject_value(cache, SLAB_SIZE, rise->last);

		for_each_run(run, cache->series[SLAB_SIZE]) {
			if (run->last < rise->first)
				continue;
			if (size - (double)run->value > most) {
				most = size - (double)run->value;
				name = cache->name;
			}
			break;
		}
	}
	if (!name)
		return;
	finding->key = findings_printf(findings, "slab[%s]", name);
	finding->text = findings_printf(findings, "%s; the cache %s grew most, by %s",
					finding->text, name, as_amount(most, UNIT_BYTES).text);
}

static void look_at(struct findings *findings, const struct subject *memory, size_t kind)
{
	g_autoptr(curve_t) curve = curve_new(findings->evidence, memory, kinds[kind].column);
	double total = (double)subject_value(memory, MEMORY_TOTAL, curve->first);
	struct rise_size size = { MAX(2 * MIB, kinds[kind].least * total), 0.25, 0.04 * total };
	struct finding finding;
	struct rise rise;

	if (total <= 0 || !curve_find_rise(curve, size, &rise) ||
	    !curve_outlasts_job(curve, rise.seconds))
		return;
	finding = rise_as_finding(findings, &rise, memory, kinds[kind].column, kinds[kind].name);
	finding.weight = (rise.to - rise.from) / total;
	if (kinds[kind].column == MEMORY_SLAB_UNRECLAIMABLE)
		name_cache(findings, &finding, &rise);
	findings_add(findings, finding);
}

static void kernel_growth(struct findings *findings, struct evidence *evidence)
{
	for_each_subject(memory, evidence, VITALS_MEMORY)
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (memory->series[kinds[i].column])
				look_at(findings, memory, i);
}

DETECTOR(FINDING_GROWTH, kernel_growth);
