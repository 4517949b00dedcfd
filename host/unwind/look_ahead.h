/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: tries a guessed frame against the tables of its callers. They confirm it
 * if they lead from one return address to the next, and so also give away what a guess leaves open:
 * the size of the frame, and a frame pointer that the function has put aside.
 */
#pragma once

#include "host/unwind/call_check.h"

/*
 * Settles the registers of @caller, whose stack pointer may be up to @slack words too low. @from is
 * the callee's. Each step takes one from @effort, and none is made once that is used up.
 *
 * Returns the link from @caller to its own caller: LINK_NONE if the tables refute the guess, and
 * LINK_UNSEEN if they cannot tell.
 */
enum link look_ahead(struct walker *caller, u64 from, unsigned int slack, unsigned int *effort);
