/* SPDX-License-Identifier: MIT */
/* Which thread has written a line of an application's ring. */
#pragma once

#include "core/lib/types.h"

/*
 * The id here of the thread that calls itself @own_tid in process @pid, which calls itself
 * @own_pid. One that cannot be found, or is not that process's, gets an id that no task has.
 */
u32 app_thread(u32 pid, u32 own_pid, u32 own_tid);
