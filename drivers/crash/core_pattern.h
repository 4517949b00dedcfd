/* SPDX-License-Identifier: MIT */
/*
 * kernel.core_pattern, with mote put in front of what was there:
 *
 *	|/usr/bin/mote core %I |HANDLER ARGUMENTS
 *	|/usr/bin/mote core %I %d %c %p FILE
 *
 * So the kernel still fills in the old pattern's fields, and there is no other state that a
 * recorder could leave behind. Errors are silent.
 *
 * A crashed process stays for as long as its dump does not fit into the pipe, which is nearly
 * always. A file's folder must never be missed, so for a file a core_pipe_limit of 0 is replaced
 * too: with any other, the kernel waits for the handler.
 */
#pragma once

#include "core/lib/types.h"

/* Whether the pattern could be set now. Returns 0, or an error for core_pattern_cure(). */
int core_pattern_check(void);
/* Sets it, unless it is set. After an error the old pattern is in force. */
int core_pattern_claim(void);
/* Puts back what was there, unless someone has set another pattern since. */
void core_pattern_release(void);
/* What is missing, to follow the word "needs". */
const char *core_pattern_cure(int error);

/* Whether the kernel would add the pid to the name of a core file. */
bool core_pattern_adds_pid(void);
