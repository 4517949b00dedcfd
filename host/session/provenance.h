/* SPDX-License-Identifier: MIT */
/*
 * How a result came about: the filters that were given, and what its recordings lack. A page is
 * read far from the terminal that made it, so it carries these. All texts are printable.
 */
#pragma once

#include <glib.h>

#include "core/lib/types.h"

/* Further notes are only counted. */
#define PROVENANCE_NOTES_MAX 100

struct provenance {
	GPtrArray *filters; /* each as it would be typed: "--comm 'kworker*'" */
	GPtrArray *notes;
	u64 nr_left_out;
};

const struct provenance *provenance_get(void);

/* @value is NULL for a flag. A repeat is passed over. */
void provenance_add_filter(const char *option, const char *value);
/* The formats are those of say(). provenance_say() also says it. */
void provenance_add_note(const char *format, ...) PRINTF(1, 2);
void provenance_say(const char *format, ...) PRINTF(1, 2);
