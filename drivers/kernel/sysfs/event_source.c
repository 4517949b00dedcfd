// SPDX-License-Identifier: MIT
#include <string.h>

#include "arch/arch.h"
#include "core/event/names.h"
#include "core/lib/scan.h"
#include "drivers/kernel/sysfs/event_source.h"

#define FORMAT_MAX	 128
#define CONFIG_WORD_BITS 64

const char *pmu_root = "/sys/bus/event_source/devices";

int pmu_each(visit_fn *visit, void *context)
{
	return file_each_entry(visit, context, "%s", pmu_root);
}

int pmu_each_field(const char *pmu, visit_fn *visit, void *context)
{
	return file_each_entry(visit, context, "%s/%s/format", pmu_root, pmu);
}

struct alias_walk {
	visit_fn *visit;
	void *context;
};

/* NAME.scale, NAME.unit and the like describe an alias, and are none themselves. */
static int visit_alias(void *context, const char *name)
{
	const struct alias_walk *walk = context;

	return strchr(name, '.') ? 0 : walk->visit(walk->context, name);
}

int pmu_each_alias(const char *pmu, visit_fn *visit, void *context)
{
	struct alias_walk walk = { visit, context };
	int result = file_each_entry(visit_alias, &walk, "%s/%s/events", pmu_root, pmu);

	return result == -ENOENT ? 0 : result;
}

int pmu_type(const char *pmu)
{
	s64 type;
	int error = file_read_number(&type, "%s/%s/type", pmu_root, pmu);

	return error < 0 ? error : (int)type;
}

enum pmu_reach pmu_read_cpus(const char *pmu, char list[CPU_LIST_MAX])
{
	if (file_read(list, CPU_LIST_MAX, "%s/%s/cpus", pmu_root, pmu) > 0)
		return PMU_SOME_CORES;
	if (file_read(list, CPU_LIST_MAX, "%s/%s/cpumask", pmu_root, pmu) > 0)
		return PMU_SHARED;
	return PMU_EVERY_CPU;
}

struct cores {
	unsigned int cpu, count;
	int type;
};

static int visit_core(void *context, const char *pmu)
{
	struct cores *cores = context;
	char list[CPU_LIST_MAX];
	enum pmu_reach reach = pmu_read_cpus(pmu, list);

	if (reach != PMU_SOME_CORES && !arch_is_core_pmu(pmu))
		return 0;
	cores->count++;
	if (reach == PMU_EVERY_CPU || cpus_contain(list, cores->cpu))
		cores->type = pmu_type(pmu);
	return 0;
}

static struct cores find_cores(unsigned int cpu)
{
	struct cores cores = { .cpu = cpu, .type = -ENOENT };

	pmu_each(visit_core, &cores);
	return cores;
}

int pmu_core_type(unsigned int cpu)
{
	return find_cores(cpu).type;
}

unsigned int pmu_count_cores(void)
{
	return find_cores(0).count;
}

int pmu_read_alias(const char *pmu, const char *alias, char terms[PMU_ALIAS_MAX])
{
	int length = file_read(terms, PMU_ALIAS_MAX, "%s/%s/events/%s", pmu_root, pmu, alias);

	if (length < 0 || strchr(alias, '.'))
		return -ENOENT;
	terms[strcspn(terms, "\n")] = '\0';
	return 0;
}

static u64 *config_word(const char *name, size_t length, struct perf_event_attr *attr)
{
	u64 *const words[] = { &attr->config, &attr->config1, &attr->config2, &attr->config3 };
	int number = words_find("config config1 config2 config3", name, length);

	return number < 0 ? NULL : words[number];
}

int pmu_set_field(const char *pmu, const char *field, u64 value, struct perf_event_attr *attr)
{
	u64 *word = config_word(field, strlen(field), attr);
	char format[FORMAT_MAX];
	const char *bits;
	u32 first, last;

	if (word) {
		*word = value;
		return 0;
	}
	/* Such as "config:0-7,32-35", which takes the value's low bits first. */
	if (file_read(format, sizeof(format), "%s/%s/format/%s", pmu_root, pmu, field) < 0)
		return -ENOENT;
	bits = strchr(format, ':');
	word = bits ? config_word(format, bits++ - format, attr) : NULL;
	if (!word)
		return -ENOENT;
	while (scan_range(&bits, &first, &last))
		for (u32 bit = first; bit <= last && bit < CONFIG_WORD_BITS; bit++, value >>= 1)
			*word = (*word & ~BIT(bit)) | (value & 1) << bit;
	return value ? -ERANGE : 0;
}
