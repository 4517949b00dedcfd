/* SPDX-License-Identifier: MIT */
/*
 * The reader's side of one application's ring (include/mote_spans.h). The application may write
 * anything into it at any time, so each line is copied out before it is looked at.
 */
#pragma once

#include "core/lib/buf.h"

#define MOTE_SPANS_LAYOUT_ONLY
#include "include/mote_spans.h"

#define APP_TEXT_MAX (2 * sizeof(struct mote_spans_line))

struct app_ring {
	struct mote_spans_ring *shared;
	u64 inode;
	u32 nr_lines;
	u32 own_pid;	   /* as its namespace knows it */
	u32 next, end;	   /* indexes: reading stops at @end, so that no writer can keep it going */
	u64 stalled_since; /* the next line was not whole then; or 0 */
	u64 lost;	   /* the caller reports and clears it */
};

/* Maps @fd, if that is a ring which cannot shrink. Reading starts at its first line. */
bool app_ring_map(struct app_ring *ring, int fd);
void app_ring_unmap(const struct app_ring *ring);
/* The application strikes off a recorder whose socket is not there, if that is @in_reach. */
void app_ring_listen(const struct app_ring *ring, unsigned int recorder, bool in_reach);
void app_ring_leave(const struct app_ring *ring, unsigned int recorder);
bool app_ring_has_listener(const struct app_ring *ring, unsigned int recorder);

/* Moves @end past all that has been written by now. */
void app_ring_refresh(struct app_ring *ring);
/*
 * Copies the next line, if there is one. A line that has been half written for a second by the
 * monotonic time @now is lost, as is any with NEVER.
 */
bool app_ring_read(struct app_ring *ring, u64 now, struct mote_spans_line *line);
/* Adds the mark that @line stands for. Returns false if it is of no span or counter. */
bool app_ring_text(const struct app_ring *ring, const struct mote_spans_line *line,
		   struct buf *text);
