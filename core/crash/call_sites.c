// SPDX-License-Identifier: MIT
#include "core/crash/call_sites.h"

#define FUNCTION_MAX (4 * KIB)

/*
 * Each target is the start of a function, so the nearest below @address is the likeliest. Without
 * one, the call went through a pointer, or from another file through its PLT.
 */
const struct call_site *call_site_find(const struct call_site *first, const struct call_site *end,
				       u64 address, int map)
{
	const struct call_site *direct = NULL, *indirect = NULL;
	u64 nearest = FUNCTION_MAX;

	for (const struct call_site *site = first; site < end; site++) {
		if (site->address == address)
			continue;
		if (site->target == ARCH_ANY_TARGET || site->word.map != map) {
			indirect = indirect ?: site;
		} else if (address - site->target < nearest) {
			nearest = address - site->target;
			direct = site;
		}
	}
	return direct ?: indirect;
}
