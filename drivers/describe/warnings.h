/* SPDX-License-Identifier: MIT */
/* Warnings: sentences for whoever reads the recording, which every segment repeats. */
#pragma once

#include "core/lib/types.h"

/* Prints nothing. Warnings past a kilobyte in all are left out. For the loop's thread only. */
void warning_add(const char *format, ...) PRINTF(1, 2);
