/* SPDX-License-Identifier: MIT */
/*
 * A sink: where sealed blocks go. One is open at a time, so a driver keeps its state to itself.
 * write() and flush() run on the writer thread and may block for seconds; open() and close() run
 * while that thread is not using the sink. Each reports its own errors.
 */
#pragma once

#include "core/block/block.h"

struct sink_settings {
	const char *path;
	const char *save;   /* where to keep what a ring in RAM held before this start */
	u64 size;	    /* 0 if the user gave none */
	u64 max_write_rate; /* bytes a second, or 0 */
	u32 baud;
	bool rtscts;
	bool armor;
	bool format_device;
};

/* What open() tells the recorder. It starts out zeroed. */
struct sink_traits {
	u32 recording;	  /* the number for this recording's blocks */
	u32 payload_size; /* the most that a block should hold */
	u32 write_unit;	  /* a flush pads to this, if it is not 0 */
	u32 restart_bytes;
	u32 segment_bytes; /* a segment ends after this much, */
	u64 segment_time;  /* or after this many nanoseconds; 0 for no such limit */
	u64 flush_time;	   /* the default of --flush, if it is not one second */
	u64 capacity;	   /* of a ring, in bytes */
	u32 rate; /* the bytes a second that it can take, or 0 if there is no known bound */
	u8 block_flags;
};

struct sink {
	int (*open)(const struct sink_settings *settings, struct sink_traits *traits);
	/* Takes one block. An error is final; what the medium can survive is only reported. */
	int (*write)(const struct block *block, size_t size);
	/* Makes all that was written durable. */
	int (*flush)(void);
	/* With @discard, recording never began: removes a file that open() made. */
	void (*close)(bool discard);
};
