/* SPDX-License-Identifier: MIT */
/*
 * A describer: keeps each segment able to stand alone, by emitting what its records refer to. It
 * serves every recorder of a run, and what a segment already has is in that recorder's set. Every
 * function may be NULL, and all must be quick.
 */
#pragma once

#include "core/event/event.h"

struct recorder;

struct describer {
	/*
	 * These two emit all that exists already. Each runs once, and not for a logbook: the first
	 * before the events start, so it may be slow, and the second when they have.
	 */
	void (*scan)(struct recorder *recorder);
	void (*synthesize)(struct recorder *recorder);
	/* Emits what every segment needs. */
	void (*begin_segment)(struct recorder *recorder);
	/* @event has just been described in this segment: emits what else it needs. */
	void (*describe_event)(struct recorder *recorder, const struct event *event);
	/*
	 * Emits what @sample, which is about to be coded, needs and this segment lacks. Returns
	 * whether another sample with the same event, thread and misc could need more. If not, it
	 * may be spared those until a side-band record comes, the task table forgets something
	 * or the segment ends.
	 */
	bool (*describe_sample)(struct recorder *recorder, const struct record *sample);
	/* Likewise for the thread that has written a mark. */
	void (*describe_writer)(struct recorder *recorder, u32 pid, u32 tid);
	/* Emits what has changed: a flush or the segment's end follows. */
	void (*flush)(struct recorder *recorder);
};

/*
 * What takes too long to look up when a sample needs it: the names of kernel functions. Another
 * thread finds them, and a recorder gets them after their use.
 */
struct lookups {
	/*
	 * Starts on all that is wanted so far, however recent the last time was. Returns a ticket.
	 */
	u32 (*request)(struct lookups *lookups);
	/* Whether all of @ticket is found and emitted. With @wait, waits until there is more to
	 * emit. */
	bool (*is_done)(struct lookups *lookups, u32 ticket, bool wait);
	/* Whether something has been found that @recorder wanted. */
	bool (*has_found)(struct lookups *lookups, const struct recorder *recorder);
	void (*emit_found)(struct lookups *lookups, struct recorder *recorder);
};
