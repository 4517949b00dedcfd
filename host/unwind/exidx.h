/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: .ARM.exidx, which 32-bit Arm has in place of .eh_frame and libdw does not
 * read. It describes a function's body only, so a sample in a prologue or an epilogue goes astray.
 */
#pragma once

#include "host/symbols/binary.h"
#include "host/unwind/walker.h"

/* The lasting instructions for the linked @address; none if @binary has none. */
struct bytes exidx_find(const struct binary *binary, u64 address);
/* Moves @walker to the caller. Returns false, with walker->failure set, if it cannot. */
bool exidx_step(struct bytes instructions, struct walker *walker);
