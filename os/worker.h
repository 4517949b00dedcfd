/* SPDX-License-Identifier: MIT */
/*
 * A worker: a thread that runs one function each time it is woken, for work that is slow or may
 * hang. One other thread owns it. What the function reads and writes is the owner's again whenever
 * the worker is idle. A worker lives as long as the process, so its struct must too.
 */
#pragma once

#include "core/lib/types.h"

struct worker {
	void (*work)(struct worker *worker);
	int done_pipe[2];
	_Atomic u32 asked, done; /* the thread sleeps on the first, as a futex */
	_Atomic int tid;	 /* 0 until it has started */
};

/* Starts the thread, with all signals blocked. Returns its id, or a reported error. */
int worker_start(struct worker *worker, void (*work)(struct worker *worker));
/* The function will run once more, beginning after this call. */
void worker_wake(struct worker *worker);
/* Also makes worker_fd() unreadable, until the function next returns. */
bool worker_is_idle(struct worker *worker);
/* Waits about this long for it to be idle. Returns whether it is. */
bool worker_wait(struct worker *worker, int milliseconds);

/* Sleeps this long, or until the function next returns. */
void worker_nap(struct worker *worker, int milliseconds);

/* Becomes readable when the function returns. */
static inline int worker_fd(const struct worker *worker)
{
	return worker->done_pipe[0];
}
