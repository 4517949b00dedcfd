/* SPDX-License-Identifier: MIT */
/* For this folder alone: whether the code before a return address can have called a function. */
#pragma once

#include "host/unwind/step.h"

/* From the least evidence to the most. */
enum link {
	LINK_NONE,   /* it is no return address */
	LINK_UNSEEN, /* the host lacks the code */
	LINK_OTHER, /* another function is called: the address is stale, or that made a tail call */
	LINK_ANY,   /* the call is by a pointer or a stub, or the function's bounds are unknown */
	LINK_EXACT,
};

/* How the return address that is @caller's ip goes with the function that @callee is in. */
enum link link_of(const struct walker *callee, const struct walker *caller);
/* The same for an address from the link register, which the callee's own calls leave stale. */
enum link link_by_lr(const struct walker *callee, const struct walker *caller);

/* Whether it is known where the function of @frame starts and ends. */
bool has_bounds(const struct frame *frame);
/* Whether both are known to be in one function. */
bool is_same_function(const struct frame *a, const struct frame *b);
