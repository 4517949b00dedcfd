/* SPDX-License-Identifier: MIT */
/*
 * Windows: the detail around the times at which triggers fire. A trigger opens one from a while
 * before; a while after, it closes. A trigger within a window extends it. A window begins with a
 * segment, so it may hold more than was asked for.
 *
 * With an armed history, only windows are stored. With a logbook, each is pinned as an incident.
 */
#pragma once

#include "core/recorder/recorder.h"

enum window_state {
	WINDOW_ARMED,
	WINDOW_OPEN,
	WINDOW_CLOSING, /* its time is up, but it waits for names or for the writer */
};

struct window {
	/* The owner sets these, and zeroes the rest. */
	struct recorder *recorder;
	struct lookups *lookups; /* or NULL */
	u64 before, after;
	bool only_windows; /* the recorder's history is armed between them */
	bool pins;
	/* Optional: may put records into a window that has just opened, or is about to close. */
	void (*at_edge)(void);

	enum window_state state;
	u32 count; /* how many have been opened */
	u64 closes_at, closed_time;
	u64 opened_at_bytes;
	u32 ticket;
};

static inline bool window_in_use(const struct window *window)
{
	return window->only_windows || window->pins;
}

/*
 * Fires now, for something that began @lasted ago. Repeats have the same @cause. Returns how far
 * back the window reaches.
 */
u64 window_fire(struct window *window, const char *cause, u64 lasted);
/* Closes the window if its time is up. Runs ahead of each record. */
void window_advance(struct window *window);
/* Takes it on from there. */
void window_tick(struct window *window);

/*
 * Between these, what the recorder is given is stored with the window that has just closed. The
 * first returns false, and does nothing, while the writer has not taken all of that window.
 */
bool window_begin_addition(struct window *window);
void window_end_addition(struct window *window);
