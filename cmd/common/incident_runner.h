/* SPDX-License-Identifier: MIT */
/*
 * The runner: a process of its own that runs the command of --on-incident. It is forked before the
 * recorder has its threads, locks and priority, so no command can inherit those or hold them up.
 */
#pragma once

#include "core/lib/types.h"

struct runner_settings {
	const char *command; /* or NULL */
	u64 interval;	     /* from the end of one run to the start of the next */
	u64 timeout;
};

extern struct runner_settings runner_settings;

/* Incidents that are on storage, with the words of the first. A pipe passes it in one piece. */
struct incident_batch {
	u32 count;
	char kind[256], reason[512];
};

/*
 * Takes batches from @fd, which does not block. At its end it runs the command once more if that is
 * owed, and exits.
 */
_Noreturn void runner_serve(int fd, const char *ring, bool is_daemon);
