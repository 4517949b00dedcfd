/* SPDX-License-Identifier: MIT */
/*
 * A record as a device of the other byte order would have made it. This is the one place that
 * knows where the numbers lie among a record's bytes: in its body, its payload and its copy of the
 * stack. Bytes of no known shape stay as they are.
 *
 * @from_big is the order that the bytes have now. Any bytes are safe, and swapping back gives
 * exactly those. The view is pointed at copies in @room, so the bytes themselves are only read.
 */
#pragma once

#include "core/lib/byte_order.h"
#include "core/record/record.h"

/* Aligned to 8, it is enough for any record that can be decoded. */
#define SWAP_ROOM (RECORD_MAX + KIB)

/* The payload is swapped only if the layout has its format. */
void record_swap(struct record *record, void *room, bool from_big);

/* Only the payload, for a record that has come without its @format. That may be NULL. */
void record_swap_payload(struct record *record, const struct tracepoint *format, void *room,
			 bool from_big);

/* In place, as far as it has these @size bytes. */
void attr_swap(void *attr, size_t size, bool from_big);
