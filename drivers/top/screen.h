/* SPDX-License-Identifier: MIT */
/*
 * Frames of lines on standard output. On a terminal that tells its size, each frame replaces the
 * one before. Anywhere else, as on a serial console or into a pipe, frames follow one another in
 * plain text. The terminal's modes are never changed, so there is nothing to put back.
 */
#pragma once

#include "core/lib/buf.h"

#define SCREEN_LINE_MAX 256

struct screen {
	bool plain; /* the caller's: never move the cursor */

	bool redraws;
	u32 rows, columns; /* a frame's room; UINT32_MAX where there is no limit */
	u32 nr_frames;
	int error; /* the first of a write */
};

void screen_begin(struct screen *screen);
/* Cuts the line to fit. */
void screen_line(struct screen *screen, const char *format, ...) PRINTF(2, 3);
/* Returns 0, -EPIPE silently if the reader has gone, or a reported error. */
int screen_end(struct screen *screen);

/* Text for a column of screen_line(). It comes back by value: "%s", as_share(1, 3).text. */
struct cell {
	char text[24];
};

/* In percent, with one decimal. */
struct cell as_share(u64 part, u64 whole);
