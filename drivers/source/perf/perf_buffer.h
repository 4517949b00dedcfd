/* SPDX-License-Identifier: MIT */
/*
 * The kernel's buffers: one per CPU, shared by all its events, and each a lane of the loop.
 * Functions report their own errors.
 */
#pragma once

#include "core/loop/source.h"
#include "drivers/source/perf/open.h"

struct perf_buffer_page;

struct perf_buffer {
	struct lane lane;
	int fd; /* of the event that owns it; the loop may drop the lane's copy */
	struct perf_buffer_page *page; /* NULL if the CPU has no buffer */
	const u8 *data;
	u32 head, tail;	     /* as last read, and as far as records are taken */
	u32 freed;	     /* the tail that the kernel has been given */
	struct event *event; /* of the record at the tail */
	u64 id;		     /* of that record */
	u64 lost;	  /* what LOST records have reported, less what closed descriptors lost */
	bool pmu_sampled; /* a PMU's interrupt has made a sample */
};

extern struct perf_buffer perf_buffers[CONFIG_MAX_CPUS];

/* Maps a buffer for each present CPU. Records without an id are @tracker's. */
int perf_buffers_open(struct loop *loop, struct event *tracker);
/* Sends the descriptor's records to the buffer of its CPU, which is mapped now if need be. */
int perf_buffer_attach(const struct descriptor *descriptor);
bool perf_buffer_is_empty(const struct perf_buffer *buffer);
/*
 * Returns the losses that the kernel still has to report, by making it write one more record. The
 * buffer must be empty and its events stopped, and it cannot be read afterwards.
 */
u64 perf_buffer_ask_lost(struct perf_buffer *buffer);
void perf_buffers_close(void);
