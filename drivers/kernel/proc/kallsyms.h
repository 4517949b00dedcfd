/* SPDX-License-Identifier: MIT */
/* The kernel's symbols, from /proc/kallsyms. A whole pass is slow, so callers batch. */
#pragma once

#include "core/lib/types.h"

struct kallsym {
	u64 address; /* 0 where kptr_restrict hides it */
	char type;
	const char *name; /* followed by "\t[module]" if it is in one */
};

bool kallsym_parse(const char *line, struct kallsym *symbol);

/* Visits the symbols in the file's order, until @visit returns other than 0, and returns that. */
int kallsyms_each(int (*visit)(void *context, const struct kallsym *symbol), void *context);
