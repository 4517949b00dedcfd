/* SPDX-License-Identifier: MIT */
/*
 * A guess at a stack, for telling crashes apart where there are no unwind tables: on the device,
 * and on a host that lacks the files. A stack also holds return addresses of calls that are long
 * over, and which those are differs from one crash to the next. So a call counts only if it went
 * to the function in which the frame before it is.
 */
#pragma once

#include "arch/core_dumps.h"
#include "core/crash/crash.h"

/* A word that points just past a call. */
struct call_site {
	u64 address, target;
	struct crash_word word;
};

/*
 * Among the sites from @first up to @end, innermost first, the one that called the function which
 * has @address, in @map. NULL if none can have.
 */
const struct call_site *call_site_find(const struct call_site *first, const struct call_site *end,
				       u64 address, int map);
