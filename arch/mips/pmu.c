// SPDX-License-Identifier: MIT
#include <string.h>

#include "arch/arch.h"

const struct arch_abi *const arch_widest = &arch_mips;

/* The architecture defines no raw events: each core numbers its own. */
const struct arch_events *arch_events(void)
{
	static const struct arch_events none;

	return &none;
}

bool arch_is_core_pmu(const char *name)
{
	return !strcmp(name, "cpu");
}
