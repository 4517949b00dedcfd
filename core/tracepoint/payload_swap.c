// SPDX-License-Identifier: MIT
/* A payload in the other byte order. No byte is swapped twice, so it can always be undone. */
#include "core/lib/byte_order.h"
#include "core/tracepoint/tracepoint.h"

struct swapping {
	u8 *raw;
	u32 size;
	u32 done; /* nothing before this is swapped any more */
};

/* Returns whether it has swapped all of them. */
static bool swap_range(struct swapping *swapping, u32 offset, u32 size, u32 unit)
{
	u32 there;

	if (offset < swapping->done || offset >= swapping->size)
		return false;
	there = min(size, swapping->size - offset);
	swap_numbers(swapping->raw + offset, there, unit);
	swapping->done = offset + there;
	return there == size;
}

static u32 unit_of_elements(const struct tracepoint_field *field)
{
	return field->holds_longs ? field->long_size : field->element_size;
}

void tracepoint_set_long_size(struct tracepoint_store *store, unsigned int size)
{
	for (size_t i = 0; i < store->nr_fields; i++)
		store->fields[i].long_size = size;
}

void tracepoint_swap(const struct tracepoint *format, u8 *raw, u32 size, bool from_big)
{
	struct swapping swapping = { raw, size };
	u64 locs = 0;

	for (u32 i = 0; i < format->nr_fields; i++) {
		const struct tracepoint_field *field = &format->fields[i];
		/* A stack trace declares eight callers, and is as long as the stack. */
		bool is_open = i + 1 == format->nr_fields &&
			       (!field->size || !strcmp(field->name, "caller"));

		if (field->kind == TRACEPOINT_ARRAY)
			swap_range(&swapping, field->offset, is_open ? size : field->size,
				   unit_of_elements(field));
		else if (swap_range(&swapping, field->offset, field->size, field->size) &&
			 field->kind != TRACEPOINT_NUMBER)
			locs |= BIT(i);
	}
	for (const struct tracepoint_field *field = format->fields; locs; locs >>= 1, field++) {
		u32 loc, base = field->kind == TRACEPOINT_REL_LOC ? field->offset + field->size : 0;

		if (!(locs & 1))
			continue;
		loc = load_ordered(raw + field->offset, sizeof(loc), !from_big);
		swap_range(&swapping, base + (u16)loc, loc >> TRACEPOINT_LOC_SHIFT,
			   unit_of_elements(field));
	}
}
