// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <string.h>

#include "arch/arch.h"

#define CPUID_PERFMON	0xa
#define PERFMON_VERSION 0xff

const struct arch_abi *const arch_widest = &arch_x86_64;

const struct arch_events *arch_events(void)
{
	/* The unit mask, then the event select. */
	static const struct arch_events events[] = {
		{ 0x003c, "unhalted_core_cycles" },
		{ 0x00c0, "instructions_retired" },
		{ 0x013c, "unhalted_reference_cycles" },
		{ 0x4f2e, "llc_references" },
		{ 0x412e, "llc_misses" },
		{ 0x00c4, "branch_instructions_retired branch_misses_retired" },
		{ 0x01a4, "topdown_slots" },
		{ 0, NULL },
	};
	static const struct arch_events none;
	unsigned int eax, ebx, ecx, edx;

	/* Without this leaf, as on AMD, the same numbers select other events. */
	if (!__get_cpuid(CPUID_PERFMON, &eax, &ebx, &ecx, &edx) || !(eax & PERFMON_VERSION))
		return &none;
	return events;
}

/* cpu, or on a hybrid chip cpu_core, cpu_atom and so on. */
bool arch_is_core_pmu(const char *name)
{
	return !strcmp(name, "cpu") || !strncmp(name, "cpu_", strlen("cpu_"));
}
