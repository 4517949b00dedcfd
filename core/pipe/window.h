/* SPDX-License-Identifier: MIT */
/*
 * Windows: with triggers, records are stored only around the moments that they name. A trigger
 * opens the history from a while before; once a while after has passed, it is armed again. A
 * trigger within a window extends it. A window begins with a segment, so it may hold up to half
 * as much again as was asked for before the trigger.
 */
#pragma once

#include "core/pipe/source.h"

struct window {
	u64 before, after;
	bool in_use;
	bool is_open;
	u32 count; /* how many have been opened */
};

extern struct window window;
extern const struct source window_source;

/* Fires now, for something that began @lasted ago. Without windows, it only flushes. */
void window_fire(u64 lasted, const char *reason);
/* Closes the window if its time is up. */
void window_advance(void);
/* Whether all that the triggers so far asked for is durable. */
bool window_is_stored(void);
