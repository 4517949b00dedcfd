/* SPDX-License-Identifier: MIT */
/* From the trigger options to the plan's events, the triggers and the window. */
#pragma once

#include "core/lib/option.h"
#include "core/recorder/tiers.h"

option_fn trigger_add, trigger_set_limit, trigger_set_before, trigger_set_after;

/* Checks the options, once all are known. It refuses a trigger that could never fire. */
int triggers_check(void);
/* Gives @loop the triggers, and @tiers their window and the history that it needs. */
void triggers_connect(struct loop *loop, struct tiers *tiers);
