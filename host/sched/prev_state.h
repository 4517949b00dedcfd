/* SPDX-License-Identifier: MIT */
/*
 * What sched_switch's prev_state says of a task. Its bits changed in Linux 4.14 and several times
 * before, so they are read from the letters that the recorded format prints for them.
 */
#pragma once

#include "host/session/session_replay.h"

enum task_state {
	TASK_UNKNOWN,
	TASK_RUNNING,
	TASK_PREEMPTED,
	TASK_ASLEEP,
	TASK_BLOCKED, /* in uninterruptible sleep */
	TASK_WOKEN,   /* and not yet running */
	TASK_DEAD,
	NR_TASK_STATES,
};

struct prev_state_bits {
	u64 asleep; /* all that have a letter; the bit for a preemption has none */
	u64 blocked, idle, dead;
};

/* @format is the text of sched_switch's. If it is NULL or has no letters, those of 4.14 hold. */
struct prev_state_bits prev_state_bits_of(const char *format);
enum task_state prev_state_decode(const struct prev_state_bits *bits, u64 prev_state);
