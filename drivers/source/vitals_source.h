/* SPDX-License-Identifier: MIT */
/* What vitals_source is asked to read, beside the plan's interval and target. */
#pragma once

#include "core/lib/option.h"

/* Takes "NAME=PATH", which must last. */
option_fn vitals_source_watch;
/* For live text: brief readings this often, whatever the plan says. */
void vitals_source_show(u64 every);
/* Checks the options, and starts the worker if there are to be readings. Reports its errors. */
int vitals_source_start(void);
