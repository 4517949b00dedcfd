/* SPDX-License-Identifier: MIT */
/* What every task did in one period, whatever the filters say: its intervals and its samples. */
#pragma once

#include "host/sched/scheduler.h"

struct life_sample {
	u64 time;
	const struct stack *stack;
};

struct life {
	struct sched_actor task;
	/* Of struct sched_interval, by time and not cut to the period. Their task is NULL. */
	GArray *intervals;
	GArray *samples; /* of struct life_sample, by time */
};

struct lives {
	struct period period;
	GHashTable *by_tid;
	GArray *losses; /* of struct period: where records are missing, as far as is known */

	/* The rest is for lives.c alone. */
	struct scheduler sched;
	GHashTable *runs; /* by CPU */
	s64 accounted;
};

/* Replays @session. Returns 0 or a reported error; lives_clear() follows either. */
int lives_read(struct lives *lives, struct session *session, struct period period);
void lives_clear(struct lives *lives);
/* NULL if nothing of the task is in the period. */
const struct life *life_of(const struct lives *lives, u32 tid);
