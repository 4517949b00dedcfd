/* SPDX-License-Identifier: MIT */
/* What the views of the kernel print alike. */
#pragma once

#include "host/session/replay.h"

/* The name of the kernel function at @address, else the address. It is interned. */
const char *kernel_function(struct session *session, u64 address);

/* Prints a blank, then @nanoseconds in @unit with three decimals, in @width columns. */
void print_time(int width, u64 nanoseconds, u64 unit);

/* Whether the recording has samples of an event of that name. */
bool has_samples(const struct session *session, const char *name);

/* For sorting with the larger first. */
static inline int descending(u64 a, u64 b)
{
	return (a < b) - (a > b);
}
