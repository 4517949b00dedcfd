/* SPDX-License-Identifier: MIT */
/*
 * Cgroups, namespaces and the symbols of BPF programs. The kernel announces each once, when it
 * appears, but every segment whose samples refer to one has to say so again.
 */
#pragma once

#include "core/record/record.h"

void cgroups_observe(const struct record *record);
void ksymbols_observe(const struct record *record);

/* Sees each side-band record that comes out of a perf buffer. */
static inline void context_observe(const struct record *record)
{
	if (IS_ENABLED(CONFIG_CGROUPS))
		cgroups_observe(record);
	if (IS_ENABLED(CONFIG_KSYMBOLS))
		ksymbols_observe(record);
}
