/* SPDX-License-Identifier: MIT */
/* The process's recording: its tiers and writer, their storage, and the threads that serve them. */
#pragma once

#include "core/recorder/tiers.h"

struct recording {
	struct tiers tiers;
	struct recorder detail;
	struct writer writer;
	/* Optional: records wait in RAM until it says so. It runs on the writer's thread. */
	bool (*sink_is_there)(void);
};

extern struct recording recording;
extern struct sink_settings sink_settings;

/* These run in this order, and report their errors. */
int recording_check(void);
struct output *recording_output(struct loop *loop);
/* Starts the threads that may wait for the CPU, and then those that the loop waits for. */
int recording_start_background(void);
int recording_start_foreground(void);
/* Says what was recorded, to the user and to whoever asked for the stop. */
void recording_summarize(int error);
