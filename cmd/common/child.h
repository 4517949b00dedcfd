/* SPDX-License-Identifier: MIT */
/* The user's command, as a child that waits until the events are ready. There is at most one. */
#pragma once

#include "core/lib/types.h"

/* Forks, and sets plan.target.child. With @quiet_stdout the command's stdout goes to stderr. */
int child_prepare(char **command, bool quiet_stdout);
/* Lets it exec. Fails, reported, if that does. */
int child_start(void);
/* Whether it has ended. Does not wait. */
bool child_ended(void);
/* Returns its exit status. If it still runs, sends it SIGTERM, waits a little and returns 0. */
int child_finish(void);
