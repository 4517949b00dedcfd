/* SPDX-License-Identifier: MIT */
/* Where functions begin and end, by the unwind tables, which stripping leaves in a file. */
#pragma once

#include "host/symbols/binary.h"

/* A symtab without names, from .eh_frame and .ARM.exidx. It takes no section headers. */
GArray *unwind_bounds(const struct binary *binary);
