/* SPDX-License-Identifier: MIT */
/* What is traced: tasks or CPUs, as target_options put them in the plan. */
#pragma once

#include "core/lib/types.h"

/* Refuses a missing or contradictory target, and a pid or tid that does not exist. */
int target_check(char **command);
/* Whether -p or -t named tasks, and all of them have ended. */
bool target_gone(void);
