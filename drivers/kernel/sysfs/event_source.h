/* SPDX-License-Identifier: MIT */
/*
 * The PMUs in sysfs: their types, their CPUs, the fields of their config words, and their named
 * events. Nothing is cached. Errors are negative and silent.
 */
#pragma once

#include "core/record/abi.h"
#include "drivers/kernel/file.h"
#include "drivers/kernel/sysfs/cpus.h"

#define PMU_ALIAS_MAX 256

/* The folder that holds them, which a test may move. */
extern const char *pmu_root;

/* These visit names: of the PMUs, and of one PMU's fields and aliases. */
int pmu_each(visit_fn *visit, void *context);
int pmu_each_field(const char *pmu, visit_fn *visit, void *context);
int pmu_each_alias(const char *pmu, visit_fn *visit, void *context);

/* Its attr.type. */
int pmu_type(const char *pmu);
/* The type of the core PMU that serves @cpu. */
int pmu_core_type(unsigned int cpu);
/* How many kinds of core the machine has a PMU for. */
unsigned int pmu_count_cores(void);

enum pmu_reach {
	PMU_EVERY_CPU,
	PMU_SOME_CORES, /* it counts for tasks too, while they run on the listed CPUs */
	PMU_SHARED,	/* it counts for a package or a bus, through one of the listed CPUs each */
};

enum pmu_reach pmu_read_cpus(const char *pmu, char list[CPU_LIST_MAX]);

/* Reads the terms that @alias stands for, such as "event=0x3c,umask=0x1". */
int pmu_read_alias(const char *pmu, const char *alias, char terms[PMU_ALIAS_MAX]);

/*
 * Puts @value into the bits that the PMU's format gives to @field; config to config3 are fields of
 * every PMU. Returns -ENOENT if there is no such field, and -ERANGE if the value is too wide.
 */
int pmu_set_field(const char *pmu, const char *field, u64 value, struct perf_event_attr *attr);
