/* SPDX-License-Identifier: MIT */
/*
 * A sink: where sealed blocks go. It is an object in the caller's storage, so several may be open.
 * write() and flush() belong to one thread at a time, and may block for seconds. Each function
 * reports its own errors.
 */
#pragma once

#include "core/block/block.h"

struct sink_settings {
	const char *path;
	const char *save;   /* where to keep what a ring in RAM held before this start */
	u64 size;	    /* 0 if the user gave none */
	u64 max_write_rate; /* bytes a second, or 0 */
	u64 keep;	    /* nanoseconds; if not 0, the ring has a logbook and incidents */
	u64 logbook_bytes;  /* the same; a ring whose logbook would hold less is refused */
	bool detail_in_ram; /* all the detail that the sink is given belongs to an incident */
	bool must_last;	    /* the user is warned of a file that no reboot would leave */
	u32 baud;
	bool rtscts;
	bool armor;
	bool format_device;
};

/* With the detail in RAM, the default of --flush where a write unit has at most 4 KiB. */
#define RAM_DETAIL_FLUSH_TIME (600 * NSEC_PER_SEC)

/* What an open sink tells the recorder. */
struct sink_traits {
	u32 recording;	  /* the number for this recording's blocks */
	u32 payload_size; /* the most that a block should hold */
	u32 write_unit;	  /* a flush pads to this, if it is not 0 */
	u32 restart_bytes;
	u32 segment_bytes; /* a segment ends after this much, */
	u64 segment_time;  /* or one of detail after this many nanoseconds, if not 0 */
	u64 flush_time;	   /* the default of --flush, if it is not one second */
	u64 capacity;	   /* of a ring, in bytes */
	u32 rate; /* the bytes a second that it can take, or 0 if there is no known bound */
	u8 block_flags;
	/* With a logbook: how much of it always stays, and the size of its segments. */
	u64 logbook_bytes;
	u32 logbook_segment_bytes;
	bool follows_unclean_end; /* opening it has pinned one */
};

/*
 * From write() or flush(): some of what was written before is gone, or is not durable. It has been
 * reported. The sink goes on, and the recorder then starts a new segment.
 */
#define SINK_DATA_LOST 1

/* For begin_incident(): nothing that is written already belongs to it. */
#define INCIDENT_HAS_NO_PAST UINT32_MAX

struct sink {
	/* Writes one block's block_bytes(). Returns 0, SINK_DATA_LOST or a final error. */
	int (*write)(struct sink *sink, const struct block *block, size_t size);
	/* Makes all that was written durable. Returns as write() does. */
	int (*flush)(struct sink *sink);
	/*
	 * With a logbook: pins the detail from the block @sequence on, which begins a segment and
	 * may be written already, until end_incident(). Incidents of one @kind are repeats.
	 */
	int (*begin_incident)(struct sink *sink, u32 kind, u32 sequence);
	int (*end_incident)(struct sink *sink);
	/* With @discard, recording never began: removes a file that opening made. */
	void (*close)(struct sink *sink, bool discard);
	/* Optional: in close()'s place, while another thread is stalled in write() or flush(). */
	void (*abandon)(struct sink *sink, bool discard);
	struct sink_traits traits;
};
