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
	/* If not 0, bounds on a segment that are tighter than the sink's. */
	u64 segment_time;
	u32 segment_bytes;
	/*
	 * Sets writer.traits, and opens the sink as writer.sink. Unless it must, it may leave the
	 * sink for later: it is then asked again at each flush.
	 */
	int (*open_sink)(bool must);

	u64 samples, lost;
};

extern struct recorder recorder;
extern struct output recorder_output;

/* Ends the segment here and now, with all that it needs. */
void recorder_cut(void);
