/* SPDX-License-Identifier: MIT */
/* A NAND chip in memory, which the linker's --wrap gives to mote for the path "nand". */
#pragma once

#include "core/lib/types.h"

extern struct nand {
	u64 written, erased; /* bytes, since its first write */
} nand;
