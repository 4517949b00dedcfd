/* SPDX-License-Identifier: MIT */
/* A piece of a ring: all that is new since a cursor. The ring may be written meanwhile. */
#pragma once

#include "core/block/send_cursor.h"
#include "core/recorder/sink.h"
#include "drivers/sink/ring/ring_scan.h"

/*
 * Writes the piece to a stream, which it leaves open, and moves @cursor to its end. If nothing is
 * new it writes nothing. A cursor that is not of this ring gives all of it. That is reported, as
 * are errors and what was overwritten too soon.
 */
int ring_send_piece(const struct medium *medium, const struct ring_state *state, struct sink *sink,
		    struct send_cursor *cursor);
