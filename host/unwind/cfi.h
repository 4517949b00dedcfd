/* SPDX-License-Identifier: MIT */
/* For this folder alone: the rules of .eh_frame and .debug_frame, which libdw reads. */
#pragma once

#include "host/symbols/image.h"
#include "host/unwind/walker.h"

/* The lasting rules at the linked @address, or NULL if the image has none. */
const struct cfi_rules *cfi_find(struct image *image, const struct arch_abi *abi, u64 address);
/* Moves @walker to the caller. Returns false, with walker->failure set, if it cannot. */
bool cfi_step(const struct cfi_rules *rules, struct walker *walker);
