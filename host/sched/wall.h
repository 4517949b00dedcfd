/* SPDX-License-Identifier: MIT */
/*
 * --wall: a profile of the time that passed for each task, on a CPU or off it. The scheduler's
 * model gives the times. A wait has its own stack, with its kind as the leaf. The time of running,
 * and that of short waits, is shared out among the task's samples of each.
 */
#pragma once

#include "host/session/profile.h"

#define WALL_EVENT "wall"
#define WALL_HELP  "all the time that passed, with the waits (record with --off-cpu)"

/* As profile_take(): its event is WALL_EVENT, in nanoseconds. */
int wall_take(void *profile, struct session *session);
/* Returns 0 if @session says when its tasks waited, else a reported error. */
int session_require_waits(const struct session *session);
