/* SPDX-License-Identifier: MIT */
/*
 * The recorder: the output that codes records for the writer. It cuts the stream into segments and
 * restarts, and has the sources repeat in each segment what that segment's own records need.
 */
#pragma once

#include "core/pipe/output.h"

struct recorder {
	/* The command sets these. */
	void *codec_memory;
	unsigned int model_bits;
	u64 time_resolution; /* nanoseconds, or 0 */
	/* Opens the sink, and sets writer.traits and, now or later, writer.sink. */
	int (*open_sink)(void);

	u64 samples, lost;
};

extern struct recorder recorder;
extern struct output recorder_output;

/* Ends the segment here and now, with all that it needs. */
void recorder_cut(void);
