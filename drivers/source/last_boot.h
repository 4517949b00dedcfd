/* SPDX-License-Identifier: MIT */
/*
 * How the last boot ended. The device records what it finds, and keeps no state: it is the host
 * that tells a new trace from a stale one, by comparing boots.
 */
#pragma once

#include "core/recorder/describer.h"
#include "drivers/plan.h"

/* The files of pstore. */
extern const struct source pstore_source;
/* Whether a watchdog says that it reset the board, and whether it runs again. */
extern const struct source watchdog_source;
extern const struct describer watchdog_describer;

/* Starts the worker, if there is need for it. Returns 0 or a reported error. */
int pstore_source_start(void);
/* Whether what its first look found is in the recording, or there will be no look. */
bool pstore_source_is_delivered(void);

static inline bool plan_wants_last_boot(void)
{
	return plan.recording && plan_is_system_wide() && (plan.keep || plan.vitals_interval);
}

/*
 * Drivers, and the archive's file system, may come up after the recorder. So it looks again, ever
 * more seldom, for some minutes. Returns whether it is time to; *@due_at starts as 0.
 */
bool last_boot_look_is_due(struct loop *loop, u64 *due_at);
