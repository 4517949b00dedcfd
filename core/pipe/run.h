/* SPDX-License-Identifier: MIT */
/* The side of the loop that a command sees: what it is made of, and how to run it. */
#pragma once

#include <poll.h>

#include "core/pipe/gate.h"
#include "core/pipe/merge.h"
#include "core/pipe/output.h"

struct loop {
	const struct source *const *sources; /* in the order of opening; ends with NULL */
	const struct output *output;
	struct gate *gate;
	struct merge merge;
	struct pollfd *polls; /* one for each of merge.max_lanes */
	/* Runs when all is ready and, unless there is a delay, enabled: starts the command. */
	int (*start)(void);
	/* Optional: sees every record from a lane, ahead of the gate. */
	void (*watch)(const struct record *record);

	unsigned int lanes_behind;
	u64 started;
	u64 time; /* of the record in hand */
};

extern struct loop loop;

/* Calls @hook on every source that has it. */
#define call_sources(hook, ...)                                              \
	for (const struct source *const *each = loop.sources; *each; each++) \
		if ((*each)->hook)                                           \
	(*each)->hook(__VA_ARGS__)

/* Opens, runs and closes it all. Returns 0 or a reported error. */
int loop_run(void);

/* Gives the output a record that no lane delivered. */
void emit_record(struct record *record);
