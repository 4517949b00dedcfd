/* SPDX-License-Identifier: MIT */
/* Dates as users type them, in nanoseconds since 1970. */
#pragma once

#include "core/lib/types.h"

/*
 * Takes ISO 8601 from the day down to any unit, with a T or a blank, in UTC unless it has an
 * offset; or @SECONDS. Returns 0, or misuse of @option that it has reported.
 */
int date_parse(u64 *date, const char *option, const char *text);
