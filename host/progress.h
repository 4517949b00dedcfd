/* SPDX-License-Identifier: MIT */
/* One line on a terminal's standard error that says how far long work has come. */
#pragma once

#include "core/lib/types.h"

/* Cheap enough to call for every block. With a @total of 0 it shows the count. */
void progress_show(const char *label, u64 done, u64 total);
void progress_clear(void);
