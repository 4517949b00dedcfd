/* SPDX-License-Identifier: MIT */
/* Wires sources, loop and output together as the options say, and runs them. */
#pragma once

#include "core/loop/loop.h"

struct pipeline {
	struct loop loop; /* options set its gate and its flush time */
	/* What a daemon does differently. */
	void (*opened)(void); /* runs when all is open */
	int (*started)(void); /* runs once recording has begun */
	u32 priority;	      /* --realtime */
};

extern struct pipeline pipeline;

/* Gives the plan and the tables their storage. Runs before any option is parsed. */
void pipeline_init(char **argv);

/* Refuses options that do not go together, as pipeline_run() does first. */
int pipeline_check(char **command);

/*
 * Traces the plan's target, and runs @command if it has a first word. Records go to the sink if
 * sink_settings.path is set, else to @text. Returns the command's status, 0, or a reported error.
 */
int pipeline_run(char **command, struct output *text);
