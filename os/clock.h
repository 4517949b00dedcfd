/* SPDX-License-Identifier: MIT */
/* The time, in nanoseconds. */
#pragma once

#include <time.h>

#include "core/lib/types.h"

u64 clock_read(clockid_t clock);
