/* SPDX-License-Identifier: MIT */
/*
 * Copies of a ring, oldest block first, for mote send and for saving a ring in RAM. The ring may
 * be written meanwhile: the copy holds whole, checked blocks, and ends with the one that was the
 * newest at its start. Errors are reported.
 */
#pragma once

#include "core/pipe/sink.h"
#include "drivers/sink/ring/survey.h"

/* Opens the sink, copies and closes it. Returns how many recordings it copied. */
int ring_copy(const struct medium *medium, const struct ring_state *state,
	      const struct sink_settings *settings);

/* Adds the recordings on @medium to the ring at @path. Returns their number, which may be 0. */
int ring_save(const struct medium *medium, const char *path);
