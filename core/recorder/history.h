/* SPDX-License-Identifier: MIT */
/*
 * The history: coded segments that wait in RAM between the coder and the writer. While it is
 * armed it forgets its oldest segment to make room, and passes nothing on. While it is open, all
 * goes on to the writer as fast as that takes it, which before a sink has appeared is not at all.
 * Times are monotonic.
 */
#pragma once

#include "core/recorder/writer.h"

/* Past this many segments, it takes the older ones in pairs. */
#define HISTORY_SEGMENTS 128

struct history {
	/* The owner sets the writer and the queue's buffer, and zeroes the rest. */
	struct writer *writer;
	struct queue queue;
	bool armed;
	bool has_forgotten; /* since it was armed, for lack of room */
	/*
	 * The segments that may yet be forgotten. All that lies before the first is the writer's.
	 */
	unsigned int nr_segments;
	struct held_segment {
		u64 time;
		u32 position; /* in the queue's counting */
	} segments[HISTORY_SEGMENTS];
};

/* A segment starts with the next payload. */
void history_begin_segment(struct history *history, u64 time);
void history_put(struct history *history, unsigned int flags, const void *payload, size_t size);

/* Opens it, from the last segment that began by @time. Returns when the first one kept began. */
u64 history_open(struct history *history, u64 time);
/* Arms it, from the next segment on. */
void history_arm(struct history *history);

/* Moves what it can to the writer, or with @all waits for it. Returns whether any is left. */
bool history_pump(struct history *history, bool all);

/* When the oldest segment that is still to be decided on began. */
u64 history_start(const struct history *history);
