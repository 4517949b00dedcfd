/* SPDX-License-Identifier: MIT */
/* Wires sources, gate and output together as the options say, and runs them. */
#pragma once

#include "core/pipe/gate.h"
#include "core/pipe/output.h"
#include "core/pipe/sink.h"

/* Gives the plan and the tables their storage. Runs before any option is parsed. */
void pipeline_init(char **argv);

/* What a daemon does differently. */
struct pipeline {
	int (*started)(void);	     /* runs once recording has begun */
	bool (*sink_is_there)(void); /* records wait in RAM until it says so */
	u32 priority;		     /* --realtime */
};

extern struct pipeline pipeline;
extern struct gate gate;
extern struct sink_settings sink_settings;

/*
 * Traces the plan's target, and runs @command if it has a first word. Records go to the sink if
 * sink_settings.path is set, else to @text. Returns the command's status, 0, or a reported error.
 */
int pipeline_run(char **command, const struct output *text);
