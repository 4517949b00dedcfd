/* SPDX-License-Identifier: MIT */
/*
 * Lines for standard output. They are gathered, and written when the buffer fills or at a flush, so
 * that a storm of events costs few system calls. Only whole lines are written.
 */
#pragma once

#include "core/lib/buf.h"

/* A longer line is cut off. */
#define TEXT_LINE_MAX (4 * KIB)
/* The flush_time of an output of live text: with the merge's slack it stays below 100 ms. */
#define TEXT_FLUSH_TIME (30 * NSEC_PER_MSEC)

/* Returns an empty line to write into. It is dropped unless line_end() follows. */
struct buf *line_begin(void);
/* Adds the newline. */
void line_end(void);

/*
 * Writes what is gathered. Returns 0, or the first error of any write so far, which was reported
 * unless it is -EPIPE: a reader such as head may leave when it likes.
 */
int lines_flush(void);
/* Whether a write has failed, so that all further lines are in vain. */
bool lines_failed(void);
