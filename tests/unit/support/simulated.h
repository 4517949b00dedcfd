/* SPDX-License-Identifier: MIT */
/*
 * A simulated device: a real loop, recorder and writer, between a made-up lane and a sink in
 * memory, on a fake clock that all devices share. The writer works whenever it is woken, on the
 * same thread.
 *
 * Each sample has the device's id as its task, and its own number, from 0, as its address.
 */
#pragma once

#include <glib.h>

#include "core/loop/trigger.h"
#include "core/recorder/tiers.h"

#define SIMULATED_START (1000 * NSEC_PER_SEC)

enum {
	PROFILE_EVENT,
	TRIGGER_EVENT_INDEX,
	NR_SIMULATED_EVENTS
};

struct memory_sink {
	struct sink sink;
	GByteArray *bytes;
	u32 offset;
	u32 flushed; /* the offset at the last flush */
	/* A test may change these at any time. */
	bool is_absent, is_stalled;
	int write_result, flush_result;
	/* Of incidents. */
	u32 nr_begun, nr_ended, first_sequence;
};

struct simulated_setup {
	u32 id;
	u64 interval;  /* between samples */
	u32 ring_size; /* 0 for a stream */
	u64 before, after;
	bool only_windows, sink_is_late;
	u64 keep; /* if not 0, it has a logbook of logbook_bytes */
	u32 logbook_bytes;
};

struct simulated {
	struct loop loop;
	struct tiers tiers;
	struct recorder detail, logbook_recorder;
	struct logbook logbook;
	struct span_digest spans;
	struct history history;
	struct writer writer;
	struct memory_sink memory;
	struct triggers triggers;

	/* A test may change these at any time. */
	u64 interval;
	u64 ip;
	int result; /* of the last turn of its loop */

	u32 id;
	u64 nr_made, next_at;
	struct lane lane;
	struct merge_slot slot;
	struct pollfd polls[1 + LOOP_MAX_WAKERS];
	struct tasks tasks;
	struct event events[NR_SIMULATED_EVENTS];
	GPtrArray *storage;
};

extern u64 simulated_now;

/* simulated_start() must follow; until then a test may change its parts. */
struct simulated *simulated_new(const struct simulated_setup *setup);
int simulated_start(struct simulated *device);
/* Lets @time pass. The loops take turns, each until it ends. The list ends with NULL. */
void simulated_run(u64 time, ...);
/* A sample of the event that its trigger watches, now. */
void simulated_fire(struct simulated *device);
/* Returns the first error of its run, or 0. */
int simulated_finish(struct simulated *device);
void simulated_free(struct simulated *device);
