/* SPDX-License-Identifier: MIT */
/* Puts the blocks of a file in the order in which they were written. */
#pragma once

#include <glib.h>

#include "host/input/scanner.h"

struct log {
	GArray *blocks;	  /* of struct found */
	struct junk tail; /* after the last of them */
	bool ring;
	bool has_tiers;
	bool has_pieces; /* of 'mote send --since', which flags each gap that is no damage */
	bool wrapped;	 /* so junk may be what is left of an earlier lap */
};

/* Armored and binary blocks are each found in order, but not in step. */
void log_sort_by_offset(struct log *log);
/* Takes log->blocks as they were found, and fills in the rest. Labels and repeats are removed. */
void log_order(struct log *log, const struct scan_summary *summary);

static inline struct found *log_block(const struct log *log, size_t index)
{
	return &g_array_index(log->blocks, struct found, index);
}
