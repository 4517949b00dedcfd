/* SPDX-License-Identifier: MIT */
/* What 'why' explains: one task in one period. */
#pragma once

#include "host/sched/scheduler.h"

enum subject_kind {
	SUBJECT_PERIOD,
	SUBJECT_SPAN,
	SUBJECT_WAIT,
	SUBJECT_TIMERLAT,
	SUBJECT_OSNOISE,
};

struct why_subject {
	enum subject_kind kind;
	struct sched_actor task; /* without a name if nothing was found */
	struct period period;
	const char *span;      /* its name */
	bool is_open;	       /* it was not seen to end */
	unsigned int nr_tasks; /* that pass the filters, if the task is the choice among those */
};

/*
 * The longest span that matches @span, if that is not NULL; else --time; else the longest span;
 * else the longest wait; else all the time of a task that never waited. Returns 0 or a reported
 * error.
 */
int subject_choose(struct why_subject *subject, struct session *session, const char *span);
