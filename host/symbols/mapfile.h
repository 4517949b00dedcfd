/* SPDX-License-Identifier: MIT */
/* Symbol tables in text: kallsyms or System.map, and a JIT's perf-PID.map. They last for good. */
#pragma once

#include <glib.h>

#include "core/lib/types.h"

struct kallsyms {
	GArray *kernel;	     /* a symtab */
	GHashTable *modules; /* an interned "[name]" to a symtab */
	u64 text, stext;     /* the addresses of _text and _stext, or 0 */
};

/* Returns 0 or a reported error. */
int mapfile_read_kallsyms(struct kallsyms *kallsyms, const char *path);

/* A mapping for each function, or for what later lines have left of it. NULL if there are none. */
struct space *mapfile_read_jit(const char *path);
