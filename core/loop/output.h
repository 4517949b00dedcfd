/* SPDX-License-Identifier: MIT */
/* An output: what the loop does with the records that pass the gate. It records or it prints. */
#pragma once

#include "core/record/record.h"

struct loop;
struct vitals;

/* Its functions report their own errors. All but open(), put(), flush() and close() may be NULL. */
struct output {
	/* Runs after the sources are open. */
	int (*open)(struct output *output, struct loop *loop);
	/* Runs when the events are about to start, ahead of any record. */
	void (*begin)(struct output *output);
	/*
	 * Runs once they have: learns what existed before. If that is slow, it calls loop_yield().
	 */
	void (*synthesize)(struct output *output);
	void (*put)(struct output *output, struct record *record);
	void (*put_vitals)(struct output *output, const struct vitals *reading);
	/* Runs after each wake-up of the loop. */
	void (*tick)(struct output *output);
	/* Runs once per flush interval, and after loop_flush_soon(). An error ends the run. */
	int (*flush)(struct output *output);
	/* @started is false if the run failed before it began. */
	int (*close)(struct output *output, bool started);
	u64 flush_time; /* unless the loop has its own; it may change at any time */
};
