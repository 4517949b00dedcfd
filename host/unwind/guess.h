/* SPDX-License-Identifier: MIT */
/*
 * For this folder alone: steps out of code that has no unwind tables, or wrong ones. The return
 * address is in the link register, in the record that a frame pointer leads to, or somewhere on the
 * stack. A place is believed only if a call stands before its address, and the callers' tables do
 * not speak against it.
 */
#pragma once

#include "host/unwind/step.h"

/* The most words and steps that are tried for one stack. */
#define GUESS_EFFORT_MAX 16384

/*
 * Moves @walker to the caller, after @step has failed to for the reason in walker->failure, and
 * takes what that cost from @effort. Returns false, with the reason set, if no guess holds.
 */
bool guess_caller(const struct step *step, struct walker *walker, unsigned int *effort);
