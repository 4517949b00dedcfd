/* SPDX-License-Identifier: MIT */
/* An output: what the loop does with the records that pass the gate. It records or it prints. */
#pragma once

#include "core/record/record.h"

struct output {
	/* Runs after the sources are open. Reports its own errors. */
	int (*open)(void);
	/* Optional: runs when the events are about to start, ahead of any record. */
	void (*begin)(void);
	void (*put)(struct record *record);
	/* Optional: takes, in put()'s place, what sources make up, often in the midst of a put().
	 */
	void (*add)(struct record *record);
	/* Runs once per flush interval. Returns an error, already reported, to end the run. */
	int (*flush)(void);
	/* @started is false if the run failed before it began. */
	int (*close)(bool started);
	u64 flush_time; /* the default of plan.flush_time */
};
