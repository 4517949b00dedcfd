/* SPDX-License-Identifier: MIT */
/* What the reports on the kernel print alike. */
#pragma once

#include "core/lib/types.h"

/* Prints a blank, then @nanoseconds in @unit with three decimals, in @width columns. */
void print_time(int width, u64 nanoseconds, u64 unit);
