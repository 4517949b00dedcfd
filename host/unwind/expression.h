/* SPDX-License-Identifier: MIT */
/* For this folder alone: the DWARF expressions that compilers and linkers put in unwind tables. */
#pragma once

#include <elfutils/libdw.h>

#include "host/unwind/walker.h"

struct expression {
	const Dwarf_Op *ops;
	size_t nr_ops;
};

/* The result as it stands, in a frame at @cfa. Returns false, with walker->failure set, if none. */
bool expression_value(struct walker *walker, struct expression expression, u64 cfa, u64 *value);
/* What lies in the register or on the stack where the result points. */
bool expression_fetch(struct walker *walker, struct expression expression, u64 cfa, u64 *value);
