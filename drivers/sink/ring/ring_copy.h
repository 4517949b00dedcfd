/* SPDX-License-Identifier: MIT */
/*
 * Copies of a ring, oldest block first, for mote send and for saving a ring in RAM. The ring may
 * be written meanwhile: the copy holds whole, checked blocks, and ends with the one that was the
 * newest at its start. Errors are reported.
 */
#pragma once

#include "drivers/sink/ring/ring_sink.h"

struct copy_result {
	int recordings;
	bool overtaken; /* the recorder overwrote parts before they were copied */
};

/* Makes @settings suit a copy: tiers if it has them, and a size if the default would not do. */
void ring_copy_settings(const struct medium *medium, const struct ring_state *state,
			struct sink_settings *settings);
/* Copies, and closes the sink. Returns how many recordings it copied. */
int ring_copy(const struct medium *medium, const struct ring_state *state, struct sink *sink);
/* What ring_copy() does with tiers, short of flushing. It may also return SINK_DATA_LOST. */
int tiered_copy(const struct medium *medium, const struct ring_state *state, struct sink *sink,
		struct copy_result *result);

/*
 * Adds the recordings on @medium to the ring at @path, which it opens in @scratch for that long.
 * Returns their number, which may be 0.
 */
int ring_save(struct ring_sink *scratch, const struct medium *medium, const char *path);
/* Moves what the reserved RAM at settings->path holds to settings->save. */
int ring_save_memory(struct ring_sink *scratch, const struct sink_settings *settings);
