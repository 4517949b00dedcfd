/* SPDX-License-Identifier: MIT */
/* The records of a perf.data file whose byte order is not this machine's. */
#pragma once

#include "core/codec/record_swap.h"

struct other_order {
	u64 words[RECORD_MAX / sizeof(u64)];
	u64 room[SWAP_ROOM / sizeof(u64)];
};

/* Between the two orders, in place. */
void perf_header_swap(struct perf_event_header *header);

/* record_parse(). The record has this machine's order, and points into @bytes and @scratch. */
void other_order_parse(struct other_order *scratch, struct record *record, const void *bytes,
		       const struct layout *layout);

/* record_synthesize(), and the exact inverse. */
size_t other_order_synthesize(struct other_order *scratch, struct record record, void *out);
