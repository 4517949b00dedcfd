/* SPDX-License-Identifier: MIT */
/* The vitals of several files, each taken as one device, for stores that need a date for each. */
#pragma once

#include "host/session/tag_set.h"
#include "host/vitals/series.h"

struct vitals_file {
	const char *path;
	const char *hostname; /* the latest, printable and interned; or NULL */
	struct vitals_series *all;
	GPtrArray *tags; /* for each of its subjects, the tag_set of that one's recording */
};

/*
 * Makes an array of struct vitals_file from the selected recordings of a subcommand's words. Those
 * without a date are left out, with a message. Returns 0 or a reported error, as it does if no
 * reading is left. Call g_array_unref() either way.
 */
int vitals_files_read(GArray **files, int argc, char **argv);
