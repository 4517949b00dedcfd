/* SPDX-License-Identifier: MIT */
/*
 * The lines of the function tracers, for the device's live view and for the host:
 *
 *	    4.200113   0)           ls-93     |                |  vfs_read() {
 *	    4.200114   0)           ls-93     |       1.520 us |    rw_verify_area();
 *	    4.200139   0)           ls-93     | +    26.016 us |  } / * vfs_read * /
 *
 * An entry is held back until the next sample of its CPU or task shows whether it is a leaf.
 */
#pragma once

#include "core/ftrace/entry.h"
#include "core/lib/buf.h"

/* CPUs that share a slot make each other's leaves take two lines. */
#define GRAPH_SLOTS 16

/* The NOTE_INFO key that says how the tracer was set up, and words that may be in its value. */
#define FTRACE_FACT	    "ftrace"
#define FTRACE_IRQ_INFO	    "irq-info"
#define FTRACE_NOSLEEP_TIME "nosleep-time"

/* Where a sample happened. */
struct graph_place {
	u64 time;
	u32 cpu, tid;
	char comm[COMM_SIZE];
};

struct graph_held {
	struct graph_place place;
	u64 function;
	u32 depth;
	bool used;
};

struct graph {
	/* Appends the name of a kernel function. */
	void (*name)(struct buf *line, u64 address);
	/* Takes a line, with its newline. */
	void (*print)(const struct buf *line);
	bool irq_info; /* the function tracer's lines show the interrupt and preemption state */

	/* The rest starts out zeroed. */
	struct ftrace_reader reader;
	struct graph_held held[GRAPH_SLOTS];
	u32 depths[GRAPH_SLOTS];
	bool titled;
};

/* Prints a sample, now or later. Returns false if it is not a function tracer's. */
bool graph_put(struct graph *graph, const struct event *event, const struct sample *sample,
	       const char *comm);
/* Prints @text, which is safe for a terminal, as a comment at the place of @sample. */
void graph_comment(struct graph *graph, const struct sample *sample, const char *comm,
		   const char *text);
/* Prints all that is held back, oldest first. */
void graph_flush(struct graph *graph);
