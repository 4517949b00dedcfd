/* SPDX-License-Identifier: MIT */
/*
 * The tiers: the output that records. It gives each record to the recorder of the detail and, if
 * there is one, to the logbook. Readings of the vitals go only to the logbook, if there is one.
 * Both feed one writer.
 */
#pragma once

#include "core/recorder/logbook.h"
#include "core/recorder/window.h"

struct tiers {
	struct output output;
	/* The owner sets these and the window's settings, and zeroes the rest. */
	struct writer *writer;
	struct recorder *detail;
	struct logbook *logbook;     /* or NULL */
	struct lookups *lookups;     /* or NULL */
	struct vitals_notes *vitals; /* or NULL */
	/* Optional: hears of each tiers_fire(). */
	void (*fired)(const char *cause, const char *reason);
	struct window window;

	u64 readings;
	u32 data_losses; /* of the writer's, those that have been acted on */
};

/* Makes @tiers->output ready for a loop. */
void tiers_init(struct tiers *tiers);

/* For a struct triggers, with the tiers as @context: notes @reason, and opens a window if there are
 * windows. */
void tiers_fire(void *context, const char *cause, const char *reason, u64 lasted);

/* Flushes all of every tier. Returns the writer's ticket. */
u32 tiers_flush(struct tiers *tiers);
