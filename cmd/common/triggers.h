/* SPDX-License-Identifier: MIT */
/* From the trigger options to the plan's events, the triggers and the window. */
#pragma once

#include "core/lib/option.h"

option_fn trigger_add, trigger_set_limit, trigger_set_before, trigger_set_after;

/* Checks the options, once all are known, and arms the history if they ask for windows. */
int triggers_prepare(void);
/* Puts the history between the coder and the writer. */
void triggers_use_history(void);
