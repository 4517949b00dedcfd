/* SPDX-License-Identifier: MIT */
/* An event: one thing that is sampled or traced, as both programs know it. */
#pragma once

#include "core/record/note.h"

/* The most events in one recording, on any device. */
#define EVENTS_MAX 4096

struct event {
	struct perf_event_attr attr;
	struct layout layout; /* layout.event is its index */
	const char *name;
	u16 leader; /* the index of its group's leader; its own if it is alone */
	u16 flags; /* NOTE_EVENT_ */

	/* The rest is the device's. */
	const char *filter; /* for the kernel, in tracefs syntax */
	/* It is opened CPU-wide since it cannot be inherited: the gate keeps the target's hits. */
	bool targets_only;
	u32 segment; /* the last one that described it */
};
