/* SPDX-License-Identifier: MIT */
/*
 * The kernel's rings: one per CPU, shared by all its events, and each a lane of the loop.
 * Functions report their own errors.
 */
#pragma once

#include "core/pipe/source.h"
#include "drivers/source/perf/open.h"

struct ring_page;

struct ring {
	struct lane lane;
	int fd;			/* of the event that owns it; the loop may drop the lane's copy */
	struct ring_page *page; /* NULL if the CPU has no ring */
	const u8 *data;
	u32 head, tail;	     /* as last read, and as far as records are taken */
	u32 freed;	     /* the tail that the kernel has been told */
	struct event *event; /* of the record at the tail */
	u64 id;		     /* of that record */
	u64 lost;	  /* what LOST records have reported, less what closed descriptors lost */
	bool pmu_sampled; /* a PMU's interrupt has made a sample */
};

extern struct ring rings[CONFIG_MAX_CPUS];

/* Maps a ring for each present CPU. Records without an id are @tracker's. */
int rings_open(struct event *tracker);
/* Sends the descriptor's records to the ring of its CPU, which is mapped now if need be. */
int ring_attach(const struct descriptor *descriptor);
bool ring_is_empty(const struct ring *ring);
/*
 * Returns the losses that the kernel still has to report, by making it write one more record. The
 * ring must be empty and its events stopped, and it cannot be read afterwards.
 */
u64 ring_ask_lost(struct ring *ring);
void rings_close(void);
