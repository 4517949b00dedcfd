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

#include "arch/arch.h"
#include "core/ftrace/entry.h"
#include "core/text/printer.h"

/* CPUs that share a slot make each other's leaves take two lines. */
#define GRAPH_SLOTS 16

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
	struct printer *printer;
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
/* Takes any record: other events and annotations become comments. @kernel may be NULL. */
void graph_put_record(struct graph *graph, const struct record *record, const char *comm,
		      const struct arch_abi *kernel);
/* Prints all that is held back, oldest first. */
void graph_flush(struct graph *graph);
