/* SPDX-License-Identifier: MIT */
/* The ring as a sink: the user's options, and what becomes of a file if recording never begins. */
#pragma once

#include "drivers/sink/pace.h"
#include "drivers/sink/ring/ring_watch.h"
#include "drivers/sink/ring/tiered_ring.h"

struct ring_sink {
	struct sink sink;
	struct sink_settings settings;
	struct pace pace;
	struct medium medium;
	bool created, was_empty, has_tiers, has_failed;
	u32 recording;	   /* of the last block that it was given */
	u32 renumbered_by; /* in a ring that took the file's place, and has a higher count */
	struct ring_watch watch;
	struct ring ring;
	struct tiered_ring tiered[IS_ENABLED(CONFIG_RING_TIERS)];
};

/* Errors are reported. */
int ring_sink_open(struct ring_sink *self, const struct sink_settings *settings);
